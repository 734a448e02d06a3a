"""Times `weblinks refs` on 12,300 webrefs with 97,500 uses. `refs show` must answer in under 0.3 s.

python -m benchmarks.register
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LIMIT_SECONDS = 0.3
PAGES, LINKS_A_PAGE = 1950, 50
URLS = [f"https://host{number % 900}.example/page/{number}.htm" for number in range(12_300)]


def write_inputs(folder: Path) -> None:
    """A site, and a table that gives each of its URLs another ID than a scan does."""
    (folder / "site").mkdir()
    for page in range(PAGES):
        urls = (URLS[(page * LINKS_A_PAGE + link) % len(URLS)] for link in range(LINKS_A_PAGE))
        (folder / "site" / f"{page}.htm").write_text("".join(f'<a href="{url}">Link</a>\n' for url in urls))
    (folder / "table.csv").write_text("ID,URL\n" + "".join(f"{n},{url}\n" for n, url in enumerate(URLS[::-1], 1)))


def timed(folder: Path, command: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "weblinks", *command.split()], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        timed(folder, "crawl site -a root=site")
        for command in ("refs import table.csv", "refs list", "refs errors", "refs export"):
            print(f"{command:<24}{timed(folder, command):.2f} s")
        show = statistics.median(timed(folder, "refs show 123") for _ in range(9))
    print(f"{'refs show 123':<24}{show:.2f} s")
    sys.exit(show >= LIMIT_SECONDS)


if __name__ == "__main__":
    main()
