"""Crawls sites that nginx serves on loopback.

    python -m benchmarks.live docs FOLDER [--linkchecker PROGRAM]    against the folder scan, and against LinkChecker
    python -m benchmarks.live memory [--pages 100000]                a generated site

No outside link is asked for. Each tool has to show that on a toy site before it is given a real one.
Peak memory is read from the system, which takes Linux.
"""

import argparse
import os
import random
import socket
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.nginx import nginx
from tests.support.project import WEBLINKS, Project, environment, links_to, write_files

# LinkChecker goes above 10 requests a second only for a server that sends this header.
_DIRECTIVES = "gzip off; access_log off; add_header LinkChecker unlimited always;"
_LINKCHECKER_RC = "[checking]\nmaxrequestspersecond=1000000\n[filtering]\ncheckextern=0\n[AnchorCheck]\n"
_PROBLEMS = "SELECT kind, page, line, href FROM problems WHERE kind IN ('missing_file', 'missing_fragment')"

Tool = Callable[[str, Path], list[str]]  # the command that crawls a URL, given a folder to work in


def weblinks(url: str, _: Path) -> list[str]:
    return [*WEBLINKS, "crawl", "site", f"-aurl={url}", "-arestricted=ignore", "-sWEBLINKS_HOST_INTERVAL=0"]


def linkchecker(program: str) -> Tool:
    def command(url: str, folder: Path) -> list[str]:
        (folder / "linkcheckerrc").write_text(_LINKCHECKER_RC)
        return [program, "--config", "linkcheckerrc", "--no-status", url]

    return command


def measure(tool: Tool, url: str, folder: Path, limit: float = 3600) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes."""
    folder.mkdir()
    began = time.monotonic()
    with (folder / "output").open("w") as output:
        process = subprocess.Popen(tool(url, folder), cwd=folder, env=environment(), stdout=output, stderr=output)
        timer = threading.Timer(limit, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    if time.monotonic() - began >= limit:
        print(f"Stopped unfinished after {limit:g} s, so the next figures are lower bounds.")
    elif process.returncode not in (0, 1):
        sys.exit((folder / "output").read_text())
    return time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def require_no_outside_request(tool: Tool, scratch: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as outside:
        away = f"http://127.0.0.1:{outside.getsockname()[1]}/"
        write_files(scratch / "site", {"index.html": links_to(away + "a#b", "b.html"), "b.html": f"<img src={away}>"})
        with nginx(scratch / "site", scratch / "nginx") as url:
            measure(tool, url + "/index.html", scratch / "run")
        outside.setblocking(False)
        try:
            outside.accept()
        except BlockingIOError:
            if "/b.html" in (scratch / "nginx/access.log").read_text():
                return
    sys.exit("The tool asked for an outside link, or did not crawl.")


def reachable(scan: Project) -> set[str]:
    linked = defaultdict(set)
    for page, target in scan.rows("SELECT DISTINCT page, target FROM raw_links WHERE link_type = 'Internal'"):
        linked[page].add(target)
    reached, frontier = set(), {"index.html"}
    while frontier:
        reached |= frontier
        frontier = set().union(*map(linked.__getitem__, frontier)) - reached
    return reached


def docs(root: Path, program: str | None, limit: float, scratch: Path) -> bool:
    tools = {"weblinks": weblinks} | ({"LinkChecker": linkchecker(program)} if program else {})
    seconds = {}
    for name, tool in tools.items():
        require_no_outside_request(tool, scratch / f"toy-{name}")
    with nginx(root, scratch / "nginx", _DIRECTIVES) as url:
        for name, tool in tools.items():
            seconds[name], cpu, peak = measure(tool, url + "/index.html", scratch / f"run-{name}", limit)
            print(f"{name}: {seconds[name]:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB", flush=True)
    scan = Project(scratch)
    scan.run("crawl", "site", "-a", f"root={root}", "-a", f"base_url={url}/")
    pages, live = reachable(scan), Project(scratch / "run-weblinks")
    expected = {row for row in scan.rows(_PROBLEMS) if row[1] in pages}
    found = {(kind, page.partition("?")[0], line, href) for kind, page, line, href in live.rows(_PROBLEMS)}
    print(f"Missing files and fragments: {len(found):,} live, {len(expected):,} in the scan's reachable pages")
    for row in sorted(found ^ expected):
        print("only live:" if row in found else "only in the scan:", *row)
    if program:
        print(f"{seconds['LinkChecker'] / seconds['weblinks']:.1f} times as fast as LinkChecker")
    return found == expected and (not program or seconds["LinkChecker"] >= 5 * seconds["weblinks"])


def memory(pages: int, scratch: Path) -> bool:
    """Each page has 10 anchors and about 40 links, a quarter of them with fragments and one to the outside."""
    rng = random.Random(1)
    for number in range(pages):
        targets = [0, (number + 1) % pages, *rng.choices(range(pages), k=37)]
        hrefs = [f"../part-{n // 500}/page-{n}.html" + (f"#s{n % 10}" if rng.random() < 0.25 else "") for n in targets]
        text = "".join(f'<h2 id="s{n}">Section {n} of page {number}</h2><p>{"text " * 80}' for n in range(10))
        page = f"<title>Page {number}</title>{text}{links_to(*hrefs, f'https://a.example/{number % 12_000}')}"
        write_files(scratch / "site", {f"part-{number // 500}/page-{number}.html": page})
    write_files(scratch / "site", {"index.html": links_to("part-0/page-0.html")})
    require_no_outside_request(weblinks, scratch / "toy")
    with nginx(scratch / "site", scratch / "nginx", _DIRECTIVES) as url:
        seconds, cpu, peak = measure(weblinks, url + "/", scratch / "run")
    print((scratch / "run/output").read_text(), f"{seconds:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB", sep="")
    return peak <= 500


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("docs", "memory"))
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--linkchecker", metavar="PROGRAM")
    parser.add_argument("--limit", type=float, default=600, help="seconds after which a tool is stopped")
    parser.add_argument("--pages", type=int, default=100_000)
    options = parser.parse_args()
    if options.what == "docs" and not options.folder:
        parser.error("name the folder")
    with TemporaryDirectory() as temporary:
        os.chmod(temporary, 0o755)  # run by root, LinkChecker becomes nobody
        if options.what == "docs":
            passed = docs(options.folder.resolve(), options.linkchecker, options.limit, Path(temporary))
        else:
            passed = memory(options.pages, Path(temporary))
    sys.exit(not passed)
