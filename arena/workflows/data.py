"""A suite played on a user's table."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from arena import tables
from arena.leaderboards.suite import Suite
from arena.streams.table import TableStream


def on_table(suite: Suite, source: Any, options: tables.TableOptions, **changes: Any) -> tuple[Suite, "tables.Table"]:
    """The suite with `changes`, and with the whole table in place of its streams, or beside those in `changes`."""
    suite = replace(suite, streams=(), rounds=None).changed(**changes)
    table = tables.load_table(source, replace(options, loss=suite.loss, radius=suite.radius))
    is_file = isinstance(source, str | Path)
    stream = TableStream(table, Path(source).name if is_file else "table")
    stream.data_files = (str(source),) if is_file else ()
    return replace(suite.changed(streams=(stream, *suite.streams)), loss=None, radius=None), table
