"""Times every feature through its command, on generated sites whose outside links lead to servers on loopback.

    python -m benchmarks [small] [large] [huge]

`small` has 20 pages, `large` 2.6 million links, and `huge` ten times that; that needs 15 GB of disk.
"""

import argparse
import resource
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from benchmarks.old_site import PAGES, path_of, write_site
from benchmarks.real_sites import edit_some, lychee_seconds
from benchmarks.timing import measured
from tests.support.project import WEBLINKS, Project
from tests.support.web import GONE, NETWORK, OK, Reply, Request, Web, redirect

SCALES = {"small": 20 / PAGES, "large": 1, "huge": 10}
MOST_HOSTS = 2_460


def answer(request: Request) -> Reply:
    """One link in twenty is gone, and another has moved."""
    luck = zlib.crc32(request.path.encode()) % 20
    if not request.path.endswith(".html") or (luck == 0 and not request.path.startswith("/new/")):
        return GONE
    return redirect(301, "/new" + request.path) if luck == 1 and not request.path.startswith("/new/") else OK


def write_notes(project: Project) -> None:
    """The site's outside links again, as plain URLs in the notes that its pages might be made from."""
    (project.folder / "notes").mkdir()
    query = "SELECT group_concat('See ' || url || ', and read on.', char(10)) FROM web_links GROUP BY webref_id / 10"
    for number, text in enumerate(project.column(query)):
        (project.folder / "notes" / f"{number}.txt").write_text(text)


def steps(project: Project) -> Iterator[tuple[str, str]]:
    """Each command, with a remark. What it needs is done before it is given."""
    yield "crawl site", "first scan"
    print(f"| the store after it | | {project.db.stat().st_size / 10**6:.1f} MB |")
    yield "crawl site", "nothing changed"
    edit_some(project.site)
    yield "crawl site", "1% changed"
    yield "crawl site -O links.csv", "nothing changed"
    yield "audit", "nothing changed"
    yield "audit -i", ""
    yield f"backlinks {path_of(7)}", ""
    yield "audit -i -q -x", ""
    yield "audit -i -q -X", ""
    yield "crawl checkrefs", "no host interval; report included"
    yield "report", ""
    yield "refs show 1", ""
    yield "refs list", ""
    yield "refs export register.csv", ""
    yield "refs import register.csv", ""
    write_notes(project)
    yield "encode notes/*.txt --write", ""
    yield "decode notes/*.txt --output pages", ""
    yield "map notes/*.txt", ""
    yield "fix", ""
    yield "fix --write", ""
    yield "undo", ""


def measure(size: str) -> None:
    print(f"\n| {size} | seconds | memory |", "| --- | --- | --- |", sep="\n")
    with tempfile.TemporaryDirectory() as scratch, Web(Path(scratch)) as web:
        project, scale = Project(Path(scratch)), SCALES[size]
        origins = [web.add(answer).url("") for _ in range(min(round(MOST_HOSTS * scale) + 1, MOST_HOSTS))]
        write_site(project.site, scale, origins=origins)
        project.configure(f'root = "site"\nallow_networks = ["{NETWORK}"]\nhost_interval = 0')
        if shutil.which("lychee") and size != "huge":
            print(f"| `lychee --offline` | {lychee_seconds(project):.2f} | |", flush=True)
        for command, remark in steps(project):
            took, megabytes = measured([*WEBLINKS, *command.split()], project.folder)
            print(f"| `{command}`{remark and ', ' + remark} | {took:.2f} | {megabytes} MB |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", metavar="|".join(SCALES), default=list(SCALES))
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]  # each host has a socket
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65_536), most_files))
    for name in parser.parse_args().sizes:
        measure(name)
