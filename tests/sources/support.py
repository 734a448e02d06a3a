import sqlite3
from contextlib import closing

from tests.support.project import write_files


def write_notes(project, files):
    write_files(project.folder / "notes", files)
    return project.folder / "notes"


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sql(path, *statements):
    """Run them on a user's own database, and give the rows of the last."""
    with closing(sqlite3.connect(path)) as connection, connection:
        return [connection.execute(each).fetchall() for each in statements][-1]


def register(project, *urls):
    """Give the URLs the next IDs."""
    project.run("encode", "-", input=" ".join(urls))
