"""Times `weblinks fix --write` on a URL that is on 10,000 pages. With start-up and rescan, it must take under 10 s.

python -m benchmarks.fix
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LIMIT_SECONDS = 10
PAGES, LINKS_A_PAGE = 10_000, 50
OLD, NEW = "http://old.example/page.htm", "https://old.example/moved/page.htm"


def write_site(site: Path) -> None:
    """Pages of about 8 KB, in windows-1252 with CRLF."""
    for page in range(PAGES):
        targets = ((page + 7 * link) % PAGES for link in range(LINKS_A_PAGE))
        lines = [f'<p>{"Café notes. " * 9}<a href="../{each // 100}/{each}.htm">Note</a>' for each in targets]
        file = site / str(page // 100) / f"{page}.htm"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes("\r\n".join([*lines, f'<a href="{OLD}">Source</a>']).encode("cp1252"))


def timed(folder: Path, command: str) -> float:
    started, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, "-m", "weblinks", *command.split()], cwd=folder, capture_output=True, check=True)
    seconds = time.perf_counter() - started
    print(f"{command:<32.32}{seconds:6.2f} s, {sum(os.times()[2:4]) - used:6.2f} s of CPU")
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_site(folder / "site")
        timed(folder, "crawl site -a root=site")
        timed(folder, f"refs set 1 --url {NEW}")
        timed(folder, "fix")
        seconds = timed(folder, "fix --write")
        mended = sum(NEW.encode() in each.read_bytes() for each in folder.glob("site/*/*.htm"))
        timed(folder, "undo")
    print(f"{mended:,} pages mended")
    sys.exit(seconds >= LIMIT_SECONDS or mended != PAGES)


if __name__ == "__main__":
    main()
