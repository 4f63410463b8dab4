"""Public data sets that ship inside River and scikit-learn. Nothing is downloaded."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arena.errors import ArenaError

if TYPE_CHECKING:
    import pandas as pd


def from_extra(module: str, name: str) -> Any:
    """Something that the `real` extra installs."""
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError):
        raise ArenaError(
            f"its data comes from {module}.{name}, which is not installed. Install outlier-arena[real], the extra "
            "with River and scikit-learn."
        ) from None


def river_frame(name: str) -> "pd.DataFrame":
    """The file behind one of River's bundled data sets."""
    path = from_extra("river.datasets", name)().path
    import pandas as pd

    return pd.read_csv(path, engine="pyarrow")
