import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.streams import lower_bounds
from arena.studies import STUDIES, lower_bound
from arena.studies.lab import Lab
from arena.studies.readings import READINGS


def reproduce(folder, *arguments):
    return CliRunner().invoke(main, ["reproduce", "--quick", "--out", str(folder), *arguments])


def claims_of(folder, study):
    return pd.read_csv(folder / f"{study}-quick-claims.csv")


def test_every_study_prints_draws_and_writes(tmp_path):
    result = reproduce(tmp_path)
    assert result.exit_code == 0, result.output
    assert max(map(len, result.stdout.splitlines())) <= 80
    claims = pd.concat(claims_of(tmp_path, study) for study in STUDIES)
    printed = [line.split()[-1] for line in result.stdout.splitlines() if line.startswith("    ")]
    assert [word for word in printed if word in ("holds", "fails", "undecided")] == claims.verdict.tolist()
    proved = claims[claims.claim.str.contains("Theorem|Lemma|bound|every learner")]
    assert len(proved) >= 20
    assert set(proved.verdict) == {"holds"}
    for study in STUDIES:
        assert (tmp_path / f"{study}-quick.png").read_bytes().startswith(b"\x89PNG")
        assert pd.read_csv(tmp_path / f"{study}-quick.csv").seed.nunique() > 1


def test_an_added_defense_is_judged_and_can_fail(tmp_path):
    bare = "ogd(schedule=sqrt, project=false)"
    assert reproduce(tmp_path, "huber", "-d", bare).exit_code == 0
    verdicts = claims_of(tmp_path, "huber").set_index("case").verdict
    assert verdicts["averaged top_k, gross"] == "holds"
    assert verdicts['ogd(schedule="sqrt", project=False), gross'] == "fails"


def test_a_leak_in_the_lower_bound_game_is_noticed(monkeypatch):
    def leaking(rng, rounds, k):
        signs = rng.choice([-1.0, 1.0], rounds)
        return signs, signs[0], (signs != signs[0]) & (np.arange(rounds) < k)

    monkeypatch.setattr(lower_bounds, "_hidden_sign", leaking)  # the first round gives the sign away
    linear = lower_bound.run(Lab(quick=True)).claims[0]
    assert linear.verdict("ogd") == "fails"
    assert linear.cases["ogd"].value < 0


def test_a_users_defense_that_raises_is_named(tmp_path):
    source = tmp_path / "broken.py"
    source.write_text(
        "import arena\n\nclass Broken(arena.Defense):\n"
        "    def predict(self, x): return 1 / 0\n    def update(self, x, y): pass\n"
    )
    result = reproduce(tmp_path, "quantile", "-j", "1", "-d", f"{source}:Broken")
    assert result.exit_code == 2
    assert "Broken failed: ZeroDivisionError" in result.stderr


@pytest.mark.parametrize("study", ["huber", "quantile"])
def test_a_defense_that_does_not_apply_is_named(tmp_path, study):
    result = reproduce(tmp_path, study, "-d", "flh(max_experts=5)")
    assert result.exit_code == 2
    assert "flh(max_experts=5) cannot play this study" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hubber"], "Did you mean 'huber'"),
        (["--reading", "theses"], "Did you mean 'thesis'"),
        (["huber", "--reading", "game"], "Only adaptive-learners"),
        (["mean-estimation", "-d", "ogd"], "plays no defenses"),
        (["-d", "sael"], "Did you mean 'saol'"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, arguments, message):
    result = reproduce(tmp_path / "out", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_help_names_every_study_and_reading():
    assert {*STUDIES, *READINGS} <= set(CliRunner().invoke(main, ["reproduce", "--help"]).output.split())
