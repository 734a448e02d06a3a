"""The one database that every model is bound to. `store.connection.open_store` points it at a file."""

import peewee

database = peewee.SqliteDatabase(None)


class Table(peewee.Model):
    class Meta:
        database = database
        legacy_table_names = False


class Fact(Table):
    """What the store remembers of itself, as JSON."""

    name = peewee.TextField(primary_key=True)
    value = peewee.TextField()


class Run(Table):
    """One scan, check or other job that had the store to itself."""

    id = peewee.AutoField()
    kind = peewee.TextField()
    pid = peewee.IntegerField()
    started_at = peewee.TextField()
    finished_at = peewee.TextField(null=True)
    counts = peewee.TextField(null=True)  # JSON: after a check, webrefs by state; after a scan, problems by kind
