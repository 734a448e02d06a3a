"""A scratch folder in which tests run the real command and read the public views."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
WEBLINKS = [sys.executable, "-m", "weblinks"]


def environment(**extra):
    """Ours without its proxies: tests talk to loopback alone."""
    return {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")} | extra


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def links_to(*hrefs):
    return "".join(f'<a href="{href}">link</a>\n' for href in hrefs)


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.site = folder / "site"
        self.db = folder / "weblinks.db"
        self.report = folder / "weblinks-report"

    def write(self, files):
        """Put files, by path, into the site."""
        write_files(self.site, files)

    def configure(self, toml):
        (self.folder / "weblinks.toml").write_bytes(toml.encode())

    def run(self, *arguments, status=0, cwd=None, env=None, input=None, program=WEBLINKS):
        """Run `weblinks`, and require that exit status unless it is None."""
        done = subprocess.run(
            [*program, *map(str, arguments)],
            cwd=cwd or self.folder,
            env=environment(**env or {}),
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
            check=False,
        )
        assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def start(self, *arguments, env=None, **options):
        """Start `weblinks` without waiting for it."""
        command = [*WEBLINKS, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, env=environment(**env or {}), **options)

    def scan(self, files=None, *arguments, **options):
        self.write(files or {})
        return self.run("crawl", "site", "-a", "root=site", *arguments, **options)

    def rows(self, query, *parameters):
        with closing(sqlite3.connect(self.db)) as connection, connection:
            return connection.execute(query, parameters).fetchall()

    def column(self, query, *parameters):
        return [row[0] for row in self.rows(query, *parameters)]
