"""The papers' claims, put to the test. A study is a module whose `run(lab)` returns its findings."""

STUDIES = ("adaptive-learners", "adaptive-bounds", "top-k", "lower-bound", "huber", "quantile", "mean-estimation")
