"""Users' tables."""
