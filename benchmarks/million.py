"""The memory of `checkrefs`, report included, on a million webrefs at 200,000 hosts. It must stay under 1 GB.

    python -m benchmarks.million

The hosts are loopback addresses that are not allowed, so nothing is sent, and the check is cut off after 10 s.
"""

import tempfile
from pathlib import Path

from benchmarks.timing import measured
from tests.support.project import WEBLINKS, Project, links_to

WEBREFS, HOSTS, A_PAGE = 1_000_000, 200_000, 100


def url(number: int) -> str:
    host = number % HOSTS
    return f"https://127.{100 + (host >> 16)}.{host >> 8 & 255}.{host & 255}/articles/{number}/index.html"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        for start in range(0, WEBREFS, A_PAGE):
            project.write({f"{start}.html": links_to(*map(url, range(start, start + A_PAGE)))})
        for command in ("crawl site -a root=site", "crawl checkrefs -s WEBLINKS_MAX_RUNTIME=10"):
            took, megabytes = measured([*WEBLINKS, *command.split()], project.folder)
            print(f"{command}: {took:.0f} s, {megabytes} MB", flush=True)
