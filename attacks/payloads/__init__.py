"""What to strike with: one payload a file."""
