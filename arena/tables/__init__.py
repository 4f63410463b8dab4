"""Users' tables, read as they were saved and prepared for a tournament or a replay."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arena.tables.options import TableOptions as TableOptions

if TYPE_CHECKING:
    from arena.tables.log import Log as Log
    from arena.tables.log import read_log as read_log
    from arena.tables.reading import Source as Source
    from arena.tables.table import Table as Table
    from arena.tables.table import load_table as load_table

# The command line needs TableOptions for its help, which must not wait for pandas.
_HOMES = {"Log": "log", "read_log": "log", "Source": "reading", "Table": "table", "load_table": "table"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
