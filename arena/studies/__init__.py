"""Studies that test the published claims."""
