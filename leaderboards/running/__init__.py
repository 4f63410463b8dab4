"""Playing a suite's missing episodes, here or on a cluster."""
