"""What a store must be to be opened, and how an older one is brought up to date."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.project import links_to
from tests.support.sites import weblinks_after

SITE = {"index.html": links_to("http://a.example/")}


def with_migration(statement):
    return weblinks_after(
        "import os\nfrom weblinks.store import schema\n"
        "def migrate():\n"
        "    schema.database.execute_sql('ALTER TABLE webref ADD COLUMN colour')\n"
        f"    {statement}\n"
        "schema.MIGRATIONS.append(migrate)"
    )


def make_other_database(project):
    project.db.unlink()
    with closing(sqlite3.connect(project.db)) as other:
        other.execute("create table notes (text)")


def damage(project, start, end):
    data = bytearray(project.db.read_bytes())
    data[start:end] = b"\x55" * len(data[start:end])
    project.db.write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda project: project.db.write_text("my notes\n" * 100), "not a weblinks store"),
        (make_other_database, "not a weblinks store"),
        (lambda project: project.rows("pragma user_version = 99"), "newer weblinks"),
        (lambda project: damage(project, 100, None), "damaged"),
        (lambda project: damage(project, 100_000, 200_000), "damaged"),
        (lambda project: damage(project, -16_384, None), "damaged"),
        (lambda project: project.db.write_bytes(project.db.read_bytes()[:100_000]), "damaged"),
    ],
    ids=["text", "other", "newer", "all-damaged", "partly-damaged", "end-damaged", "cut-short"],
)
def test_what_is_not_our_store_is_refused_and_left_untouched(project, spoil, message):
    project.scan(SITE)
    spoil(project)
    before = project.db.read_bytes()
    assert message in project.scan(status=2).stderr
    assert project.db.read_bytes() == before
    assert {file.name for file in project.folder.iterdir()} == {"site", "weblinks.db"}


def test_a_migration_first_makes_a_backup(project):
    project.scan(SITE)
    (before,) = project.column("pragma user_version")
    project.scan(program=with_migration("pass"))
    assert project.rows("select url, colour from webref") == [("http://a.example/", None)]
    assert project.column("pragma user_version") == [before + 1]
    project.db = project.folder / f"weblinks.db.format-{before}.bak"
    assert project.column("pragma user_version") == [before]
    assert project.column("select url from webrefs") == ["http://a.example/"]


def test_a_killed_migration_changes_nothing(project):
    project.scan(SITE)
    project.scan(program=with_migration("os._exit(9)"), status=9)
    project.scan()
    project.scan(program=with_migration("pass"))
    assert project.column("pragma integrity_check") == ["ok"]
    assert project.column("select url from webrefs") == ["http://a.example/"]
