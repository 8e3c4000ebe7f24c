"""A database query, run in a read-only transaction. No part of the URL's secret reaches a message."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, quote_plus, unquote

from reportgen.data.raw import RawTable
from reportgen.data.readers.memory import from_columns
from reportgen.data.readers.statement import Statement
from reportgen.errors import InputError
from reportgen.results.reading import Reading
from reportgen.spec.job import Job
from reportgen.spec.keys import Query

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, CursorResult

# What makes a transaction read-only. A database that is not listed cannot promise it, and is refused.
_READ_ONLY = {
    "sqlite": "PRAGMA query_only = ON",
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}
_BATCH_ROWS = 50_000


def read_query(query: Query, job: Job) -> RawTable:
    try:
        import sqlalchemy
    except ImportError:
        raise InputError('needs the "sql" extra. In your checkout of reportgen, run: pip install ".[sql]"') from None
    statement = Statement(query.query, {"as_of": job.as_of.isoformat(), **job.params})
    url = _url(query.url_env)
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, hide_parameters=True)
        with engine.connect() as connection:  # never committed: leaving the block rolls back
            result = _execute(connection, statement, url.get_backend_name())
            names = list(result.keys())
            columns: list[list[object]] = [[] for _ in names]
            for rows in result.partitions(_BATCH_ROWS):
                for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
                    column += cells
    except ImportError as error:
        driver = '"psycopg[binary]"' if error.name == "psycopg" else f"the package that provides {error.name}"
        raise InputError(f"the database's driver is not installed. Install {driver} with pip.") from None
    except (sqlalchemy.exc.SQLAlchemyError, ValueError, TypeError) as error:
        cause = str(getattr(error, "orig", None) or error).strip().splitlines()[0]
        raise InputError(f"the query failed: {_without_secrets(cause, url)}") from None
    return from_columns(names, columns, Reading("sql"))


def _execute(connection: Connection, statement: Statement, database: str) -> CursorResult[Any]:
    import sqlalchemy

    def run(text: str, values: Mapping[str, object]) -> CursorResult[Any]:
        connection.exec_driver_sql(_READ_ONLY[database])
        return connection.execute(sqlalchemy.text(text), values)

    if database == "sqlite":
        return run(*statement.for_sqlite())
    try:  # a server gives a text the type of whatever it is compared with
        return run(statement.untyped(), statement.values)
    except (sqlalchemy.exc.ProgrammingError, sqlalchemy.exc.DataError):
        if database != "postgresql" or statement.for_postgresql() == statement.untyped():
            raise
    connection.rollback()
    return run(statement.for_postgresql(), statement.values)


def _url(variable: str) -> URL:
    import sqlalchemy

    text = os.environ.get(variable, "").strip()
    example = "such as postgresql://user:password@host/database or sqlite:///sales.db"
    if not text:
        raise InputError(f"the environment variable {variable} is not set. Set it to the database's URL, {example}.")
    try:
        url = sqlalchemy.make_url(re.sub("^postgres://", "postgresql://", text))
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise InputError(f"the environment variable {variable} does not hold a database URL, {example}.") from None
    if url.get_backend_name() not in _READ_ONLY:
        raise InputError(f"{variable} must name a database with read-only transactions: {', '.join(_READ_ONLY)}.")
    if url.get_backend_name() != "sqlite" and text.count("@") > 1 + (url.username or "").count("@"):
        raise InputError(f"the URL in {variable} has more than one @. In a password, write @ as %40.")
    if url.get_backend_name() == "sqlite" and not _sqlite_file(url).is_file():  # SQLite would create it
        raise InputError(f'there is no SQLite file "{_sqlite_file(url).name}" where {variable} points.')
    return url.set(drivername="postgresql+psycopg") if url.drivername == "postgresql" else url


def _sqlite_file(url: URL) -> Path:
    return Path(unquote(url.database[5:]) if url.database and url.database.startswith("file:") else url.database or "")


def database_file(query: Query) -> Path | None:
    """The file of a SQLite database."""
    with suppress(InputError, ImportError):
        url = _url(query.url_env)
        return _sqlite_file(url).absolute() if url.get_backend_name() == "sqlite" else None
    return None


def _without_secrets(message: str, url: URL) -> str:
    options = (values for key, values in url.normalized_query.items() if re.search("(?i)pass|pwd|secret|token", key))
    for secret in filter(None, (url.password, *(value for values in options for value in values))):
        for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
            message = message.replace(spelling, "***")
    return message
