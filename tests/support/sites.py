"""Sites and ways of running that several tests share."""

import sys

from tests.support.project import links_to


def weblinks_after(code):
    """The command, in a Python that has first run `code`."""
    return [sys.executable, "-c", f"{code}\nfrom weblinks.cli import main; main()"]


# As on Windows and macOS.
SPAWNING = weblinks_after("import multiprocessing; multiprocessing.set_start_method('spawn')")


def large_site(pages=60):
    """Large enough to be read by workers. Each page has its own outside URL, and links home."""
    names = ["index.html", *(f"d{number % 7}/p{number}.html" for number in range(1, pages))]
    return {name: "<p>text" * 15_000 + links_to(f"http://a.example/{name}", "../index.html") for name in names}


def with_files_up_to(size):
    """The command on a disk that is full once a file has `size` bytes."""
    return weblinks_after(f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))")
