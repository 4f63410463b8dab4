"""Tournaments: suites, the runner, the store, rankings and their presentation."""
