"""Built-in streams, one a file."""
