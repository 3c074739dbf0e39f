import subprocess
from contextlib import closing

import redis
import sqlalchemy as sa

from app.db import Database


def everything_stored(settings):
    """Every row of every table, DBOS's too; on SQLite, every byte of the files."""
    if settings.database_url is None:
        # By another process: closing a file drops every lock that this one holds on it.
        return subprocess.check_output(["cat", *settings.data_dir.iterdir()]).decode("latin-1")
    with closing(Database(settings)) as db, db.engine.connect() as connection:
        inspector = sa.inspect(connection)
        tables = [
            f"{schema}.{name}" for schema in ("public", "dbos") for name in inspector.get_table_names(schema)
        ]
        rows = [connection.exec_driver_sql(f"SELECT t::text FROM {table} t").all() for table in tables]
    with redis.Redis.from_url(settings.redis_url.get_secret_value()) as client:
        cached = [client.get(key) for key in client.scan_iter(_type="string")]
    return f"{rows} {cached}"
