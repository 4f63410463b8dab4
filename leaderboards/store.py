"""The results store: one SQLite file, to which episodes are added as they finish."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from arena.errors import ArenaError, require

FILE_NAME = "results.sqlite"
FORMAT = 1
_APPLICATION = 0x4F415245
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS pairings (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, about TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS episodes (
    pairing INTEGER NOT NULL REFERENCES pairings, budget INTEGER NOT NULL, seed INTEGER NOT NULL,
    outliers INTEGER, robust_regret REAL, relative_regret REAL, mean_loss REAL,
    status TEXT NOT NULL, blame TEXT NOT NULL, message TEXT NOT NULL, seconds REAL,
    limits TEXT NOT NULL,  -- the time-out and memory cap under which its worker died, or ''
    PRIMARY KEY (pairing, budget, seed)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS findings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
ROW_COLUMNS = [
    "budget",
    "seed",
    "outliers",
    "robust_regret",
    "relative_regret",
    "mean_loss",
    "status",
    "blame",
    "message",
    "seconds",
    "limits",
]

Row = tuple[Any, ...]  # ROW_COLUMNS


class Store:
    """A pairing is one stream, attack and defense under one game, keyed by all that its results depend on."""

    def __init__(self, folder: Path | None, create: bool = True) -> None:
        """Without a folder the store lives in memory."""
        self.path = folder / FILE_NAME if folder else None
        self._rows: dict[str, dict[tuple[int, int], Row]] = {}
        self._unsaved: list[tuple[str, dict[str, Any], list[Row]]] = []
        if folder and self.path:
            require(create or self.path.is_file(), f"There are no results in {folder}. Play some with `arena run`.")
            require(folder.is_dir() or not folder.exists(), f"{folder} is a file. Give a folder for the results.")
            folder.mkdir(parents=True, exist_ok=True)
        with self._explained():
            self._db = sqlite3.connect(self.path or ":memory:", timeout=60, isolation_level="IMMEDIATE")
            self._check_format()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.flush()
        finally:
            self._db.close()

    def episodes(self, pairing: str) -> dict[tuple[int, int], Row]:
        """The pairing's rows, by budget and seed."""
        if pairing not in self._rows:
            query = f"SELECT {', '.join(ROW_COLUMNS)} FROM episodes JOIN pairings ON id = pairing WHERE key = ?"
            self._rows[pairing] = {row[:2]: row for row in self._select(query, pairing)}
        return self._rows[pairing]

    def add(self, pairing: str, about: dict[str, Any], rows: list[Row]) -> None:
        """Keep rows. `about` says what the pairing is, and which versions played it."""
        self.episodes(pairing).update((row[:2], row) for row in rows)
        self._unsaved.append((pairing, about, rows))

    def flush(self) -> None:
        """Write what was added, in one transaction."""
        if not self._unsaved:
            return
        with self._explained(), self._db:
            for key, about, rows in self._unsaved:
                self._db.execute("INSERT OR IGNORE INTO pairings (key, about) VALUES (?, ?)", (key, json.dumps(about)))
                (number,) = self._db.execute("SELECT id FROM pairings WHERE key = ?", (key,)).fetchone()
                slots = ", ".join("?" * len(ROW_COLUMNS))
                self._db.executemany(f"INSERT OR REPLACE INTO episodes VALUES ({number}, {slots})", rows)
        self._unsaved = []

    def pairings(self) -> dict[str, dict[str, Any]]:
        """What each stored pairing is, by key."""
        return {key: self._decoded(about) for key, about in self._select("SELECT key, about FROM pairings ORDER BY id")}

    def runs(self) -> list[dict[str, Any]]:
        """The record of each run, the latest last."""
        return [self._decoded(record) for (record,) in self._select("SELECT record FROM runs ORDER BY id")]

    def add_run(self, record: dict[str, Any]) -> bool:
        """Make the record the latest. False if it was already."""
        text = json.dumps(record)
        if self._select("SELECT record FROM runs ORDER BY id DESC LIMIT 1") == [(text,)]:
            return False
        with self._explained(), self._db:
            self._db.execute("INSERT INTO runs (record) VALUES (?)", (text,))
        return True

    def finding(self, key: str) -> Any:
        """What was kept under the key, or None."""
        found = self._select("SELECT value FROM findings WHERE key = ?", key)
        return self._decoded(found[0][0]) if found else None

    def keep_finding(self, key: str, value: Any) -> None:
        """Keep anything that JSON can hold, such as a search's result."""
        with self._explained(), self._db:
            self._db.execute("INSERT OR REPLACE INTO findings VALUES (?, ?)", (key, json.dumps(value)))

    def _check_format(self) -> None:
        header = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        application, version, tables = self._db.execute(header).fetchone()
        if not tables:
            self._db.executescript(_SCHEMA)
            return
        require(application == _APPLICATION, f"{self.path} is another program's database. Choose another folder.")
        require(
            version <= FORMAT,
            f"{self.path} has format {version}, from a newer Outlier Arena; this one reads {FORMAT}. "
            "Upgrade, or choose another folder.",
        )
        if self._db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it fails SQLite's check")

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    def _decoded(self, text: str) -> Any:
        with self._explained():
            return json.loads(text)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise ArenaError(
                f"Cannot use {self.path}: {error}. Free some disk space, check the folder's permissions or wait for "
                "the other run, then run the same command again; what was stored is kept."
            ) from None
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise ArenaError(
                f"{self.path} is damaged ({error}), and was left as it is. Restore it, or choose another folder."
            ) from None
