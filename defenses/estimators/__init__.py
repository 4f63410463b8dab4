"""Robust batch estimators."""
