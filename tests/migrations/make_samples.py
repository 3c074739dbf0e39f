"""Stores a sample of today's database format. Run it once for each release, and never touch older samples.

python -m tests.migrations.make_samples
"""

import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from app import __version__
from app.judges.panel import Judges
from app.settings import Settings
from harness.servers import Postgres, program
from harness.serving import serving
from tests.small_requests import run_each_kind

SAMPLES = Path(__file__).parent / "samples"


def fill(settings, judges):
    """An ended and a queued job of each kind."""
    with serving(settings, judges) as client:
        run_each_kind(client, metadata={"sample": "ended"})
    with serving(settings, judges, worker=False) as client:
        client.headers["Cache-Control"] = "no-cache"
        run_each_kind(client, wait=0, metadata={"sample": "queued"})


def main():
    judges = Judges(Settings())
    with tempfile.TemporaryDirectory() as folder:
        fill(Settings(data_dir=folder), judges)
        with closing(sqlite3.connect(Path(folder) / "synthesis.db")) as connection:
            (SAMPLES / f"{__version__}.sqlite.sql").write_text("\n".join(connection.iterdump()) + "\n")
    with Postgres() as postgres:
        url = postgres.new_database()
        fill(Settings(database_url=url), judges)
        dump = subprocess.check_output([program("pg_dump", "postgresql"), "--inserts", "-Ox", url], text=True)
    statements = [line for line in dump.splitlines() if line and not line.startswith(("--", "\\"))]
    (SAMPLES / f"{__version__}.postgres.sql").write_text("\n".join(statements) + "\n")


if __name__ == "__main__":
    main()
