"""Outlier Arena."""
