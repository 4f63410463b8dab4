"""Other libraries' learners. Each is first shown to predict what `ogd` does."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import vowpalwabbit
from river import linear_model, optim

import arena
from benchmarks.timing import points, same, seconds

STEP = 0.01
PLAIN_DESCENT = f'ogd(step={STEP}, schedule="constant", project=False)'


@cache
def river(dim: int) -> float:
    """Seconds a round of `predict_one` and `learn_one`, on dictionaries built beforehand."""
    x, y = points(20_000, dim)
    rounds, predictions = list(zip((dict(enumerate(row)) for row in x.tolist()), y.tolist(), strict=True)), []

    def play() -> None:
        model = linear_model.LinearRegression(optim.SGD(STEP), intercept_lr=0.0)
        predictions.clear()
        for features, label in rounds:
            predictions.append(model.predict_one(features))
            model.learn_one(features, label)

    spent = seconds(play)
    same("River", arena.replay(PLAIN_DESCENT, x, y).predictions, np.array(predictions))
    return spent / len(y)


@cache
def vowpal_wabbit(dim: int) -> float:
    """Seconds a round of a native pass over its cache file, which uses two threads."""
    x, y = (values.round(4) for values in points(min(3_000_000 // dim, 1_000_000), dim))
    with tempfile.TemporaryDirectory() as name:
        text, cached, answers = (Path(name) / file for file in ("data.vw", "data.cache", "predictions"))
        np.savetxt(text, np.column_stack([y, x]), fmt="%.4f |" + "".join(f" {j}:%.4f" for j in range(dim)))
        learner = f"--quiet --sgd --noconstant -l {STEP} --power_t 0 --min_prediction -1e9 --max_prediction 1e9"

        def play(more: str = "") -> None:
            vowpalwabbit.Workspace(f"{learner} -d {text} --cache_file {cached} {more}").finish()

        play(f"-p {answers}")
        # It computes in single precision.
        same("Vowpal Wabbit", arena.replay(PLAIN_DESCENT, x, y).predictions, np.loadtxt(answers), tolerance=2e-3)
        return seconds(play) / len(y)
