import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def readings():
    rng, n = np.random.default_rng(0), 120
    frame = pd.DataFrame(
        {
            "site": rng.choice(["Zürich", "Köln", "New York"], n),
            "temp °C": rng.normal(20, 5, n).round(2),
            "load": rng.normal(1500, 900, n).round(1),
            "count": rng.integers(0, 3000, n),
        }
    )
    return frame.assign(y=(3 * frame["temp °C"] + 0.01 * frame["load"] + rng.normal(size=n)).round(3))


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
