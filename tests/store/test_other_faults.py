"""Faults in a check, a report, an import and a feed: the register is whole, one line names the cause, a rerun works."""

import os
import shutil
import signal
import subprocess
import time

import pytest

from tests.check.running import CHECKREFS, register
from tests.support.project import WEBLINKS, Project
from tests.support.sites import weblinks_after, with_files_up_to
from tests.support.web import Reply, Web, silence

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals, limits and permissions")

JOBS = {"check": (*CHECKREFS, "-a", "recent=0"), "report": ("report",), "import": ("refs", "import", "more.csv")}
REGISTER = "SELECT id, url, issue, note FROM webrefs"


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with Web(tmp_path_factory.mktemp("web")) as web:
        yield web


@pytest.fixture(scope="module")
def original(tmp_path_factory, web):
    project, host = (
        Project(tmp_path_factory.mktemp("original")),
        web.add(Reply(headers={"Content-Type": "application/pdf"})),
    )
    register(project, [host.url(f"/{number}") for number in range(100)], "host_interval = 0")
    project.run(*CHECKREFS)
    project.run("refs", "set", 1, "--note", "years of work")
    (project.folder / "more.csv").write_text("URL\n" + "".join(f"{host.url('/more')}{n}\n" for n in range(2_000)))
    return project


@pytest.fixture
def kept(project, original):
    """A checked site with its report. After the test, its store must be sound and its register as it was."""
    shutil.copytree(original.folder, project.folder, dirs_exist_ok=True)
    yield project
    assert project.column("PRAGMA integrity_check") == ["ok"]
    assert project.rows(f"{REGISTER} LIMIT 100") == original.rows(REGISTER)


@pytest.fixture
def unprivileged():
    """The command, bound by permissions. Root stays root, so that it can still read an interpreter in its home."""
    if os.geteuid():
        return WEBLINKS
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
    if not shutil.which("setpriv") or subprocess.run([*drop, "true"], check=False).returncode:
        pytest.skip("root cannot give up its privileges here")
    return [*drop, *WEBLINKS]


def the_error(done):
    assert "Traceback" not in done.stderr
    assert done.stderr.count("Error") == 1, done.stderr
    assert done.stderr.splitlines()[-1].startswith("Error: "), done.stderr
    return done.stderr.splitlines()[-1]


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def killed_at(when):
    """The command, killed at the first SQL statement or audit event (`sys.audit`) whose text matches."""
    return weblinks_after(
        "import os, re, sqlite3, sys\n"
        f"def watch(text):\n    if re.match({when!r}, text): os.kill(os.getpid(), 9)\n"
        "def connect(*a, real=sqlite3.connect, **k):\n"
        "    connection = real(*a, **k); connection.set_trace_callback(watch); return connection\n"
        "sqlite3.connect = connect\n"
        "sys.addaudithook(lambda event, given: event in ('open', 'os.rename') and watch(f'{event} {given[0]}'))"
    )


@pytest.mark.parametrize(
    ("job", "when"),
    [
        ("check", "COMMIT"),
        ("check", r"os\.rename .*\d$"),
        ("report", r"open .*/1$"),
        ("report", r"os\.rename .*/1$"),
        ("import", r"INSERT .*/more1500"),
        ("import", "COMMIT"),
    ],
)
def test_a_kill(kept, job, when):
    before = set(files_in(kept.report))
    for page in kept.report.glob("*.htm*"):  # or it would not be written again
        page.write_bytes(page.read_bytes() + b"\n")
    kept.run(*JOBS[job], program=killed_at(when), status=-signal.SIGKILL)
    assert kept.column("SELECT count(*) FROM webrefs") == [100]
    assert all(page.read_bytes().rstrip().endswith(b"</html>") for page in kept.report.glob("*.htm*"))
    kept.run(*JOBS[job])
    assert set(files_in(kept.report)) == before
    assert {file.suffix for file in kept.folder.glob("weblinks.db?*")} <= {".bak"}


@pytest.mark.parametrize(("job", "size"), [("check", 40_000), ("report", 33_000), ("import", 100_000)])
def test_a_full_disk(kept, job, size):
    kept.rows("UPDATE webref SET seconds = 9")
    before = files_in(kept.report)
    error = the_error(kept.run(*JOBS[job], program=with_files_up_to(size), status=2))
    assert "full" in error or "File too large" in error
    assert files_in(kept.report) == before
    assert kept.column("SELECT count(*) FROM webrefs") == [100]
    kept.run(*JOBS[job])


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("kind", "job"),
    [("csv", ("crawl", "site")), ("xml", JOBS["check"]), ("json", JOBS["check"]), ("csv", (*CHECKREFS, "-a", "ids=1"))],
    ids=["scan", "xml", "json", "at-its-end"],
)
def test_a_feed_that_fails_half_way(kept, kind, job):
    (kept.folder / f"feed.{kind}").symlink_to("/dev/full")
    error = the_error(kept.run(*job, "-O", f"feed.{kind}", status=2))
    assert "No space left" in error


@pytest.mark.parametrize("locked", ["weblinks.db", "."])
def test_a_read_only_store_can_be_read_and_not_written(kept, unprivileged, locked):
    before = kept.db.read_bytes()
    (kept.folder / locked).chmod(0o555)
    try:
        assert "years of work" in kept.run("refs", "show", 1, program=unprivileged).stdout
        kept.run("report", program=unprivileged)
        for job in (("crawl", "site"), JOBS["check"], JOBS["import"], ("refs", "set", 1, "--note", "lost")):
            assert "read-only" in the_error(kept.run(*job, program=unprivileged, status=2))
    finally:
        (kept.folder / locked).chmod(0o755)
    assert kept.db.read_bytes() == before
    kept.run("refs", "set", 2, "--note", "", program=unprivileged)
    assert not list(kept.folder.glob("weblinks.db?*"))


def test_a_read_only_output_folder_costs_a_check_only_its_report(kept, unprivileged):
    kept.rows("UPDATE webref SET seconds = 99")
    kept.report.chmod(0o555)
    for job in (JOBS["report"], JOBS["check"], ("audit", "-x")):
        error = the_error(kept.run(*job, program=unprivileged, status=2))
        assert f"Cannot write into {kept.report}" in error
        assert "Permission denied" in error
    kept.report.chmod(0o755)
    assert kept.column("SELECT count(*) FROM webrefs WHERE seconds = 99") == [0]
    kept.run("report", program=unprivileged)


def test_what_may_not_be_read_is_a_problem_until_it_may(project, unprivileged):
    project.write({"index.html": "<a href=shut.html#x></a><a href=shut/a.html></a>", "shut.html": "<p id=x>"})
    project.write({"shut/a.html": "<p>"})
    shut = [project.site / "shut.html", project.site / "shut"]
    for each in shut:
        each.chmod(0)
    project.scan(program=unprivileged)
    problems = project.rows("SELECT page, detail FROM problems WHERE kind = 'unreadable_page' ORDER BY page")
    for each in shut:
        each.chmod(0o755)
    assert [page.rstrip("/") for page, _ in problems] == ["shut.html", "shut"]
    assert all("Permission denied" in detail for _, detail in problems)
    project.scan(program=unprivileged)
    assert project.rows("SELECT * FROM problems WHERE kind = 'unreadable_page'") == []
    project.site.chmod(0)
    refused = project.scan(program=unprivileged, status=2)
    project.site.chmod(0o755)
    assert "Permission denied" in the_error(refused)


def test_a_second_check_is_told_who_has_the_store_and_readers_and_edits_are_let_in(project, web):
    host = web.add(silence)
    register(project, [host.url()], "timeout = 170")
    with project.start(*CHECKREFS, stderr=subprocess.DEVNULL) as first:
        try:
            while not host.requests and first.poll() is None:
                time.sleep(0.05)
            for job in (CHECKREFS, ("check",)):
                assert f"in use by a check (process {first.pid}" in the_error(project.run(*job, status=2))
            project.run("refs", "set", 1, "--note", "meanwhile")
            assert "meanwhile" in project.run("refs", "show", 1).stdout
            project.run("report")
        finally:
            first.kill()
