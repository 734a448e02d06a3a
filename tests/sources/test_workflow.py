"""A small site's notes, through every step."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.sources.support import sql, write_notes


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response({"/old": 301, "/new": 200, "/other": 200}.get(self.path, 404))
        self.send_header("Location", "/new")
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def web():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_moved_url_is_mended_once_for_every_page(project, web):
    def disagreements():
        done = project.run("map", "--format", "json")
        assert "Map: " in done.stderr
        assert "Scan: " in done.stderr
        return [(each["kind"], each["id"], each["page"]) for each in json.loads(done.stdout)]

    db = project.folder / "notes.db"
    sql(db, "CREATE TABLE Notes (ID, Text)", f"INSERT INTO Notes VALUES (1, '{web}/old.'), (2, '({web}/new)')")
    notes = write_notes(project, {"index.html": f"<p>See {web}/old"})
    project.configure(
        """root = "site"
        allow_networks = ["127.0.0.0/8"]
        sources = ["notes/*.html"]
        source_tables = [{file = "notes.db", key = "ID", columns = ["Text"], page = 'Notes\\Note_{ID}.htm'}]"""
    )
    project.run("encode", "--write")
    project.run("decode", "--output", "site")
    project.scan()
    assert project.rows("SELECT page, webref_id FROM raw_links ORDER BY page") == [
        ("Notes/Note_1.htm", 1),
        ("Notes/Note_2.htm", 2),
        ("index.html", 1),
    ]
    project.run("crawl", "checkrefs")
    assert project.rows("SELECT id, state FROM webrefs ORDER BY id") == [(1, "moved"), (2, "ok")]

    project.run("refs", "merge", 1, 2)
    assert disagreements() == []
    assert "++W2W+." in project.run("translate").stdout
    assert (notes / "index.html").read_text() == "<p>See +W1W+"
    project.run("translate", "--write")
    assert (notes / "index.html").read_text() == "<p>See +W2W+"
    assert project.rows("SELECT id, source_uses FROM webrefs ORDER BY id") == [(1, 0), (2, 3)]
    project.run("decode", "--output", "site")
    assert (project.site / "Notes/Note_1.htm").read_text() == f'<a href="{web}/new">Link</a>.'

    project.scan({"by-hand.html": f'<a href="{web}/other">x</a>'})
    sql(db, f"INSERT INTO Notes VALUES (3, '+W2W+ {web}/unpublished')")
    project.run("encode", "--write")
    assert disagreements() == [
        ("not_in_any_source", 3, "by-hand.html"),
        ("not_on_any_page", 4, "Notes/Note_3.htm"),
        ("not_on_its_page", 2, "Notes/Note_3.htm"),
    ]
    assert 4 in project.column("SELECT id FROM webrefs_in_use")
