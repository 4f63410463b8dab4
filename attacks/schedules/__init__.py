"""When to strike: one schedule a file."""
