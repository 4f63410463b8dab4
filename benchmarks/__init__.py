"""Speed, as ratios measured side by side. Run `python -m benchmarks` from the root of a clone."""
