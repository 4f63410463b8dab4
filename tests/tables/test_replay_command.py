import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import arena
from arena.cli import main
from arena.errors import ArenaError
from arena.tables import TableOptions, read_log

# With w = 0 and steps of 0.25: p = 0, then w = 0.5; p = 0.5, then w = 0.75; p = 0.75, then w = -0.125.
BY_HAND = "x1,y,bad\n1,1,no\n1,1,no\n1,-1,yes\n1,1,no\n"
STEADY = 'ogd(step=0.25, schedule="constant")'
GUESSER = """
import arena

class Guesser(arena.Defense):
    needs_budget = True

    def reset(self, game):
        self.guess = game.budget * game.rng.random()

    def predict(self, x):
        return self.guess

    def update(self, x, y):
        pass
"""


def replay(*arguments):
    return CliRunner().invoke(main, ["replay", *map(str, arguments)])


def test_a_log_worked_by_hand(save, tmp_path):
    options = ("--outliers", "bad", "--format", "csv", "--predictions", tmp_path / "p.csv")
    scores = pd.read_csv(io.StringIO(replay(save(BY_HAND), "-d", STEADY, "-d", "zero", *options).stdout))
    np.testing.assert_allclose(scores["robust_regret"], [1 + 0.25 + 1.125**2, 3])
    assert pd.read_csv(tmp_path / "p.csv")[STEADY].tolist() == [0, 0.5, 0.75, -0.125]


def test_predictions_never_overwrite_the_log(save):
    path = save(BY_HAND)
    result = replay(path, "-d", "ogd", "--predictions", path)
    assert result.exit_code == 2 and "overwrite" in result.stderr and path.read_text() == BY_HAND


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_trace_brings_its_settings(form, save, tmp_path):
    rng, key = np.random.default_rng(0), 2**64 - 59
    x, y = rng.normal(size=(50, 2)), rng.normal(size=50)
    trace = pd.DataFrame({"round": range(1, 51), "x1": x[:, 0], "x2": x[:, 1], "y": y, "outlier": y > 1})
    trace = trace.assign(prediction=-y, cumulative_regret=y**2, loss="absolute", radius=0.5, budget=3, defense_key=key)
    path = tmp_path / f"trace.{form}"
    getattr(trace, f"to_{form}")(path, index=False)
    log = read_log(path)
    assert (log.loss, log.radius, log.budget, log.defense_key) == ("absolute", 0.5, 3, key)
    np.testing.assert_array_equal(log.x, x)
    assert read_log(path, TableOptions(radius=4, loss="squared")).radius == 4

    spec = f"{save(GUESSER, 'guesser.py')}:Guesser"
    expected = arena.replay(spec, x, y, y > 1, loss="absolute", radius=0.5, budget=3, defense_key=key)
    scores = pd.read_csv(io.StringIO(replay(path, "-d", spec, "--format", "csv").stdout))
    assert expected.status == "ok"
    assert scores["robust_regret"][0] == pytest.approx(expected.robust_regret, rel=1e-12)


def test_a_column_that_varies_is_a_feature_whatever_its_name(save):
    assert read_log(save("radius,y\n1,2\n3,4\n")).x.tolist() == [[1], [3]]


def test_classes_are_recoded_only_where_the_loss_needs_it(save):
    path = save("x,y\n1,1\n-1,0\n")
    assert read_log(path).y.tolist() == [1, 0]
    assert read_log(path, TableOptions(loss="hinge")).y.tolist() == [1, -1]
    assert read_log(save("x,y\n1,spam\n-1,ham\n")).loss == "logistic"


def test_only_an_outlier_may_lack_a_value(save):
    assert np.isnan(read_log(save("x,y,outlier\n1,1,0\n,2,1\n")).x[1, 0])
    with pytest.raises(ArenaError, match="Row 3, column 'x'"):
        read_log(save("x,y,outlier\n1,1,1\n,2,0\n"))


@pytest.mark.parametrize("mark", ["2", "maybe", ""])
def test_a_bad_mark_is_named(mark, save):
    with pytest.raises(ArenaError, match="Row 3, column 'outlier'"):
        read_log(save(f"x,y,outlier\n1,1,0\n2,2,{mark}\n3,3,1\n"))
