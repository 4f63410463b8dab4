"""Jobs that join the game, the built-in entries and the leaderboards, for the CLI and for Python."""
