"""Makes a new store, and brings an older one up to date."""

import importlib
import pkgutil
from pathlib import Path

from weblinks.core.errors import UserError
from weblinks.store import models
from weblinks.store.backups import copy_store
from weblinks.store.migrations import MIGRATIONS
from weblinks.store.models.base import APPLICATION_ID, Table, database, is_read_only
from weblinks.store.views import VIEWS


def current_format() -> int:
    return len(MIGRATIONS) + 1


def prepare(path: Path) -> None:
    """Leaves the open database as a store of the current format, or refuses it without having changed it."""
    found = _format(path)
    if found == current_format():
        # A backup that was copied into place is not in WAL mode, without which a check would keep readers out.
        if path.suffix != ".bak" and database.pragma("journal_mode") != "wal" and not is_read_only(str(path)):
            database.pragma("journal_mode", "wal")
        return
    if found:
        copy_store(Path(f"{path}.format-{found}.bak"))
    database.pragma("page_size", 16_384)  # a scan writes a fifth faster than with the default
    database.pragma("journal_mode", "wal")
    with database.atomic("IMMEDIATE"):
        found = _format(path)  # another run may have been quicker
        for name in VIEWS:
            database.execute_sql(f"DROP VIEW IF EXISTS {name}")
        _add_missing_tables_and_columns()
        for migrate in MIGRATIONS[found - 1 :] if found else ():
            migrate()
        for name, query in VIEWS.items():
            database.execute_sql(f"CREATE VIEW {name} AS {query}")
        database.pragma("application_id", APPLICATION_ID)
        database.pragma("user_version", current_format())


def _add_missing_tables_and_columns() -> None:
    for module in pkgutil.iter_modules(models.__path__):
        importlib.import_module(f"{models.__name__}.{module.name}")
    tables, stored = sorted(Table.__subclasses__(), key=lambda table: table.__name__), database.get_tables()
    for table in tables:
        name = table._meta.table_name
        columns = {each.name for each in database.get_columns(name)}
        for column, field in table._meta.columns.items() if name in stored else ():
            if column not in columns:
                from playhouse.migrate import SqliteMigrator  # a new store need not load it

                SqliteMigrator(database).alter_add_column(name, column, field.clone()).run()
    database.create_tables([table for table in tables if table._meta.table_name not in stored])


def _format(path: Path) -> int:
    application, found, objects = database.execute_sql(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (application or objects):
        raise UserError(f"{path} is a SQLite file, but not a weblinks store. Name another with --db.")
    if found > current_format():
        raise UserError(f"{path} was written by a newer weblinks (store format {found}). Upgrade to open it.")
    return int(found) if objects else 0
