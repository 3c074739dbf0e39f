"""Rows' results on disk, so that a run goes on where the last one stopped."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from app.evaluation.schemas import CheckOutcome

_KEPT_SECONDS = 7 * 86_400
_SCHEMA = """
    PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON;
    CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, kept_at REAL, result TEXT);
"""


class ResultCache:
    """If its file cannot be used, it says so once and keeps nothing. A `fresh` one ignores earlier runs."""

    def __init__(self, file: Path, warn: Callable[[str], None], *, fresh: bool = False) -> None:
        self._file, self._warn = file, warn
        self._since = time.time() if fresh else 0
        self._connection: sqlite3.Connection | None = None
        with self._or_closed():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(file, timeout=30, isolation_level=None)
            self._connection.executescript(_SCHEMA)
            self._connection.execute("DELETE FROM results WHERE kept_at < ?", [time.time() - _KEPT_SECONDS])

    def get(self, key: str) -> CheckOutcome | None:
        with self._or_closed():
            query = "SELECT result FROM results WHERE key = ? AND kept_at >= ?"
            if self._connection and (found := self._connection.execute(query, [key, self._since]).fetchone()):
                return CheckOutcome.model_validate_json(found[0])
        return None

    def put(self, key: str, checked: CheckOutcome) -> None:
        with self._or_closed():
            if self._connection:
                values = [key, time.time(), checked.model_dump_json()]
                self._connection.execute("REPLACE INTO results VALUES (?, ?, ?)", values)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    @contextmanager
    def _or_closed(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._warn(f"Results are not kept for a later run, since {self._file} cannot be used: {error}")
            self.close()
