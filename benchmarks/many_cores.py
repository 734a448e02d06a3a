"""The memory of a first scan on a machine with many cores, however few this one has.

    python -m benchmarks.many_cores [SCALE]

The generated site of 2.6 million links must stay under 500 MB, and at SCALE 10 under 2 GB.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.old_site import write_site
from benchmarks.timing import measured, proportional, resident
from tests.support.project import Project
from tests.support.sites import weblinks_after

MANY_CORES = "import multiprocessing, os; os.sched_getaffinity = lambda _: range(64)"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        write_site(project.site, float(sys.argv[1]) if sys.argv[1:] else 1)
        for method in ("fork", "spawn"):
            program = weblinks_after(f"{MANY_CORES}; multiprocessing.set_start_method('{method}')")
            for size in (resident, proportional):
                project.db.unlink(missing_ok=True)
                _, megabytes = measured([*program, "crawl", "site", "-a", "root=site"], project.folder, memory=size)
                print(f"{method}, {size.__name__}: {megabytes} MB", flush=True)
