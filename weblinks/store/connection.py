"""Opens a store, and says in plain words why SQLite could not use it."""

import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import orjson
import peewee

from weblinks.core.errors import UserError
from weblinks.store import schema
from weblinks.store.models.base import database

LISTED = "(SELECT value FROM json_each(?))"
_PRAGMAS = {"foreign_keys": 1, "cache_size": -8_000}
_BUSY_SECONDS = 30
_TROUBLES = {
    "database is locked": "is being written by another program. Try again when that has finished",
    "not a database": "is not a weblinks store, or is damaged. Name another with --db, or restore a backup",
    "malformed": "is damaged. Restore a backup, or try the .recover command of sqlite3",
    "disk is full": "cannot be written: the disk is full",
    "disk I/O error": "cannot be used: the disk reports an error, and may be full",
    "readonly": "cannot be written: it or its folder is read-only",
    "unable to open": "cannot be opened. Check that it is a file, and that you may write to it and its folder",
}


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def open_store(path: Path, *, create: bool = False, say: Callable[[str], None] = _to_stderr) -> Iterator[None]:
    """Binds the models to the store at `path` for the block. Blocks may nest, for one store. Making one is told."""
    if not database.deferred and not database.is_closed():
        if database.database != str(path):
            raise RuntimeError(f"{database.database} is still open")
        yield
        return
    if not path.exists():
        if not create:
            raise UserError(f"There is no store at {path}. Make one with `weblinks check SITE`, or name it with --db.")
        path.parent.mkdir(parents=True, exist_ok=True)
        say(f"Making a new store, {path.absolute()}.")
    if database.database != str(path):
        database.init(str(path), pragmas=_PRAGMAS, timeout=_BUSY_SECONDS)
    try:
        schema.prepare(path)
        yield
    except (peewee.DatabaseError, sqlite3.DatabaseError) as error:
        for symptom, trouble in _TROUBLES.items():
            if symptom in str(error):
                raise UserError(f"The store {path} {trouble}.") from error
        raise
    finally:
        database.close()


def require_sound() -> None:
    """Checks the store before a long job, since SQLite may never meet the damage. It reads 1 GB a second."""
    if rows("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise UserError(f"The store {database.database} {_TROUBLES['malformed']}.")


def store_folder() -> Path:
    """Returns what the paths in a store are relative to."""
    return Path(database.database).parent


def transaction() -> AbstractContextManager[object]:
    """Takes the write lock at once, since SQLite does not wait for one that a reader asks for later."""
    block: AbstractContextManager[object] = database.atomic("IMMEDIATE")
    return block


@contextmanager
def rehearsal() -> Iterator[None]:
    """Rolls back whatever the block writes."""
    with transaction():
        rows("SAVEPOINT rehearsal")
        yield
        rows("ROLLBACK TO rehearsal")


def snapshot() -> AbstractContextManager[object]:
    """Reads the store as it is at one moment, whatever a check writes meanwhile. It keeps no writer out."""
    block: AbstractContextManager[object] = database.atomic("DEFERRED")
    return block


def rows(query: str, *parameters: object) -> sqlite3.Cursor:
    """Returns plain tuples, for reading at a rate that model instances do not allow."""
    cursor: sqlite3.Cursor = database.execute_sql(query, parameters)
    return cursor


def columns(names: Sequence[str], source: str, *parameters: object) -> list[list[Any]]:
    """Returns whole columns of `source`, a table with any condition. Numbers come faster so than in rows."""
    arrays = ", ".join(f"json_group_array({name})" for name in names)
    return list(map(orjson.loads, rows(f"SELECT {arrays} FROM {source}", *parameters).fetchone()))


def as_json(values: Iterable[object]) -> str:
    """Packs any number of values into one parameter, for `IN {LISTED}`."""
    return orjson.dumps(list(values)).decode()


def highest_id(table: str) -> int:
    return int(rows(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0])


def write_many(query: str, values: Iterable[Sequence[Any]]) -> None:
    """This is ten times as fast as Peewee's `insert_many`."""
    database.cursor().executemany(query, values)


def insert_rows(table: str, names: Sequence[str], values: Iterable[Sequence[Any]]) -> None:
    """Puts many rows in each statement, which is twice as fast. Call it in a transaction that an error ends.

    Without OR FAIL, SQLite would copy every page that a statement touches, so as to undo that statement alone.
    """
    cells = list(chain.from_iterable(values))
    insert = f"INSERT OR FAIL INTO {table} ({', '.join(names)}) VALUES "
    row = f"({', '.join('?' * len(names))})"
    start = 0
    for size in (64, 1):
        step = size * len(names)
        starts = range(start, len(cells) - step + 1, step)
        write_many(insert + ", ".join([row] * size), [cells[each : each + step] for each in starts])
        start += len(starts) * step
