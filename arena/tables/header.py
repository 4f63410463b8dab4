"""Finding the row of column names below any title."""

from collections.abc import Sequence

from arena.errors import require
from arena.tables.cells import is_number
from arena.tables.sheet import fold

SAMPLE_ROWS = 1_000  # a file's layout is judged by its first rows

Rows = Sequence[Sequence[str]]


def header_naming(rows: Rows, targets: Sequence[str]) -> int | None:
    """The first row that is too full to be a title and names one of the `targets`."""
    wanted, filled = set(map(fold, targets)), _filled(rows)
    half = max(filled, default=0) / 2
    for place, row in enumerate(rows):
        names = {fold(cell.lstrip("#")) for cell in row if not is_number(cell.strip())}
        if filled[place] >= half and (names & wanted or list(row) == [*map(str, range(len(row)))]):
            return place
    return None


def find_header(rows: Rows, targets: Sequence[str]) -> int:
    """The row that names the target, or else the first that is as full as the data."""
    if (place := header_naming(rows, targets)) is not None:
        return place
    filled = _filled(rows)
    require(any(filled), "The table is empty. Export it again.")
    most = max(filled)
    place = next(place for place, count in enumerate(filled) if count >= most - (most > 2))
    require(
        2 * sum(is_number(cell.strip()) for cell in rows[place]) <= filled[place],
        f"Row {place + 1} holds numbers, and no row above it names the columns. Add a row of names.",
    )
    return place


def _filled(rows: Rows) -> list[int]:
    return [sum(bool(cell.strip()) for cell in row) for row in rows]
