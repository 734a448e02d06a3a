import dataclasses
import itertools
import os
import sys

import pytest

from tests.sources.support import register, snapshot, sql, write_notes
from tests.support.project import Project
from tests.support.systems import needs_symlinks
from weblinks.core.edits import Edit, text_patch
from weblinks.core.errors import UserError
from weblinks.core.text import decode
from weblinks.sources import writer
from weblinks.store.connection import open_store
from weblinks.store.register import edits
from weblinks.store.register.entries import read_entries
from weblinks.store.sources.journal import Change

A = "https://a.example/"

# The real command, which dies without warning before its Nth step on a temporary file or a user's database.
DYING = """
import itertools, os, sys
from weblinks.cli import main
last, steps = int(sys.argv.pop(1)), itertools.count()
def die(event, arguments):
    if event in ("open", "os.chmod", "os.rename", "sqlite3.connect") and any(
        each in str(arguments[0]) for each in (".weblinks-", "notes.db")
    ) and next(steps) == last:
        os._exit(9)
sys.addaudithook(die)
main()
"""
# The real command, on a disk that has no room for a file of a megabyte.
CRAMPED = """
import resource
from weblinks.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))
main()
"""


def prefixed(path):
    data = path.read_bytes()
    return Change(path, text_patch(path.name, data, decode(data), [Edit(0, 0, "new ")]))


def test_a_kill_at_any_step_of_a_run_or_of_its_undo_loses_nothing(project):
    notes = write_notes(project, {"a.txt": f"a {A}", "b.txt": f"b {A}"})
    db, before = project.folder / "notes.db", snapshot(notes)
    sql(db, "CREATE TABLE t (ID, Text)", f"INSERT INTO t VALUES (1, '{A}')")
    project.configure('sources = ["notes"]\nsource_tables = [{file = "notes.db", key = "ID", columns = ["Text"]}]')
    register(project, A)
    for step in itertools.count():
        dying = [sys.executable, "-c", DYING, str(step)]
        status = project.run("encode", "--write", program=dying, status=None).returncode
        for name in "ab":
            assert (notes / f"{name}.txt").read_text() in (f"{name} {A}", f"{name} +W1W+")
        project.run("undo", program=[*dying[:-1], str(step % 4)], status=None)
        project.run("undo")
        assert (snapshot(notes), sql(db, "SELECT Text FROM t")) == (before, [(A,)])
        if status != 9:
            break
    assert (status, step > 7) == (0, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_undo_after_a_full_disk(project):
    notes = write_notes(project, {f"a{number}.txt": A for number in range(150)} | {"b.txt": f"{A}\n" + "x" * 1_200_000})
    before = snapshot(notes)
    done = project.run("encode", "notes", "--write", program=[sys.executable, "-c", CRAMPED], status=2)
    assert "b.txt: File too large. The run stopped part-way" in done.stderr
    after = snapshot(notes)
    assert (after.keys(), after["a0.txt"], after["b.txt"]) == (before.keys(), b"+W1W+", before["b.txt"])
    project.run("undo")
    assert snapshot(notes) == before


def test_undo_names_an_edited_file_and_can_finish_later(project):
    notes = write_notes(project, dict.fromkeys(("a.txt", "b.txt", "c.txt"), A))
    project.run("encode", "notes", "--write")
    write_notes(project, {"b.txt": "mine", "c.txt": "mine"})
    assert f"notes{os.sep}b.txt was edited" in project.run("undo", status=2).stderr
    assert snapshot(notes) == {"a.txt": A.encode(), "b.txt": b"mine", "c.txt": b"mine"}
    write_notes(project, {"a.txt": "later", "b.txt": "+W1W+"})
    assert "a.txt" not in project.run("undo", "--skip-edited").stderr
    assert snapshot(notes) == {"a.txt": b"later", "b.txt": A.encode(), "c.txt": b"mine"}
    assert "Nothing to undo" in project.run("undo").stderr


def test_undo_reverses_register_edits_in_a_project_that_has_moved(project):
    def change_url():
        entry = read_entries([1])[1]
        return edits.apply([(entry, dataclasses.replace(entry, url=f"{A}new"))])

    register(project, A)
    project.write({"index.html": "old"})
    with open_store(project.db):
        writer.write("fix", [prefixed(project.site / "index.html")], root=project.site, edit_register=change_url)
    assert (project.column("SELECT url FROM webrefs"), snapshot(project.site)) == (
        [f"{A}new"],
        {"index.html": b"new old"},
    )
    moved = Project(project.folder / "moved")
    moved.folder.mkdir()
    project.site.rename(moved.site)
    project.db.rename(moved.db)
    moved.run("undo")
    assert (moved.column("SELECT url FROM webrefs"), snapshot(moved.site)) == ([A], {"index.html": b"old"})


def test_a_file_that_changed_after_it_was_read_is_not_patched(project):
    project.write({"a.html": "a", "b.html": "b"})
    changes = [prefixed(each) for each in project.site.iterdir()]
    project.write({"b.html": "mine"})
    with open_store(project.db, create=True), pytest.raises(UserError, match=r"left alone: .*b\.html"):
        writer.write("fix", changes, root=project.site)
    assert snapshot(project.site) == {"a.html": b"new a", "b.html": b"mine"}
    project.run("undo")
    assert snapshot(project.site) == {"a.html": b"a", "b.html": b"mine"}


@needs_symlinks
def test_nothing_is_written_through_a_link_to_outside(project):
    notes, outside = write_notes(project, {"real.txt": A}), project.folder / "outside"
    outside.mkdir()
    (outside / "x.txt").write_text(A)
    for name, target in (("alias.txt", notes / "real.txt"), ("file.txt", outside / "x.txt"), ("folder", outside)):
        (notes / name).symlink_to(target)
    assert "symbolic link" in project.run("encode", "notes/**/*.txt", "--write").stderr
    assert (notes / "alias.txt").is_symlink()
    assert (notes / "alias.txt").read_text() == "+W1W+"
    with open_store(project.db), pytest.raises(UserError, match="leads outside"):
        writer.write("fix", [prefixed(notes / "folder/x.txt")], root=notes)
    assert snapshot(outside) == {"x.txt": A.encode()}
