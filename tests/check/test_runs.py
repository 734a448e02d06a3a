"""What a run selects, how it stops, what it remembers, and our own outages."""

import re
import signal
import subprocess
import time

import pytest

from tests.check.running import CHECKREFS, check, checkrefs, issues, register, resolving
from tests.support.systems import needs_shutdown, needs_signals
from tests.support.web import GONE, OK, Reply, redirect, silence
from weblinks.core.check.outages import DOWN, OutageWatch

FILE = Reply(headers={"Content-Type": "application/pdf"})
UNCHECKED = "Created by Spider"


def age(project, interval):
    project.rows(
        "UPDATE webref SET checked_at = datetime(checked_at, ?1), broken_since = datetime(broken_since, ?1)", interval
    )


def test_modes_and_arguments_choose_the_webrefs(project, web):
    host = web.add({"/gone": GONE, "/shut": Reply(403), "*": FILE})
    register(project, map(host.url, ["/good", "/gone", "/shut", "/manual", "/defunct"]))
    project.rows(
        "UPDATE webref SET ruling = 'Manual Check OK', ruled_at = '2020-01-01 00:00:00' WHERE url LIKE '%manual'"
    )
    project.rows("UPDATE webref SET checked_at = datetime('now', '-20 days') WHERE url LIKE '%manual'")
    project.rows("UPDATE webref SET defunct_at = datetime('now') WHERE url LIKE '%defunct'")
    (manual,) = project.column("SELECT id FROM webref WHERE url LIKE '%manual'")

    def asked(*arguments):
        host.requests.clear()
        said.append(checkrefs(project, web, *arguments).stderr)
        return sorted({request.path[1:] for request in host.requests})

    said = []
    assert asked() == ["gone", "good", "shut"]
    assert "Selected 3 webrefs, skipped 2" in said[-1]
    assert "1 Manual Check OK ruling is over 3 months old" in said[-1]
    assert asked() == []
    assert "-a recent=0" in said[-1]
    assert asked("mode=failing") == ["gone", "shut"]
    assert asked("recent=0", "match=/go*d") == ["good"]
    assert asked(f"ids={manual}") == ["manual"]
    assert asked("-a", f"ids=+W{manual}W+") == ["manual"]
    assert issues(project)[host.url("/manual")] == "Manual Check OK"
    assert asked("mode=new", "ruled=1") == ["defunct"]
    age(project, "-2 hours")
    assert asked() == ["gone", "shut"]
    assert "no webref 99" in checkrefs(project, web, "ids=1-2,99", status=2).stderr


def test_timeouts_are_tried_again_after_an_hour_with_twice_the_time(project, web):
    host = web.add({"/p": silence})
    assert check(project, web, [host.url("/p")], "timeout = 0.5") == ["Timeout"]
    assert "Selected 0" in checkrefs(project, web, "mode=timeouts").stderr
    age(project, "-61 minutes")
    host.routes = FILE
    assert "time-out 10 s" in checkrefs(project, web, "mode=timeouts", "-s", "WEBLINKS_TIMEOUT=5").stderr
    assert issues(project) == {host.url("/p"): ""}


def test_history_confirms_a_death_and_the_summary_leads_with_changes(project, web):
    host = web.add({"/a": FILE, "/c": FILE, "/d": FILE})
    check(project, web, [host.url(path) for path in ("/a", "/b", "/c")])
    host.routes = {"/b": FILE, "/c": redirect(301, "/d"), "/d": FILE}
    said = checkrefs(project, web, "recent=0").stderr
    assert "1 newly broken, 1 recovered, 1 newly moved" in said
    assert re.findall(r"  ([\w ]+): http\S+ \(ID (\d)\)", said) == [
        ("newly broken", "1"),
        ("recovered", "2"),
        ("newly moved", "3"),
    ]
    for confirmed in (0, 1):
        age(project, "-4 days")
        checkrefs(project, web)
        assert project.column("SELECT confirmed_dead FROM webrefs WHERE id = 1") == [confirmed]
    assert project.rows("SELECT failing_since NOTNULL, last_good_at NOTNULL FROM webrefs") == [(1, 1), (0, 1), (0, 1)]


def test_what_max_runtime_cuts_off_is_no_timeout_and_goes_first_next_time(project, web):
    quick, slow = web.add(FILE), web.add(silence)
    register(project, [*(quick.url(f"/{n}") for n in range(3)), slow.url()], "max_runtime = 2")
    assert "1 not reached" in checkrefs(project, web).stderr
    assert issues(project)[slow.url()] == UNCHECKED
    assert "unfinished" in project.run("check", env=web.env, status=2).stderr
    slow.routes = FILE
    checkrefs(project, web, "recent=0", "-s", "WEBLINKS_PAGE_CONNECTIONS=1")
    assert slow.requests[-1].at < quick.requests[3].at


@needs_signals
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (9, -9)])
def test_a_stopped_run_keeps_its_results(project, web, number, status):
    quick, slow = web.add(FILE), web.add(silence)
    register(project, [quick.url(), slow.url()], "timeout = 100")
    with project.start(*CHECKREFS, env=web.env, stderr=subprocess.DEVNULL) as run:
        while issues(project)[quick.url()] and run.poll() is None:
            time.sleep(0.1)
        run.send_signal(number)
        assert run.wait(30) == status
    assert issues(project) == {quick.url(): "", slow.url(): UNCHECKED}
    slow.routes = FILE
    assert "Selected 1 webref," in checkrefs(project, web).stderr


@pytest.mark.parametrize("portal", [None, "redirects", "answers"])
def test_our_own_outage_is_not_recorded(project, web, portal):
    lobby, local, *hosts = (web.add(FILE) for _ in range(14))
    check(project, web, [host.url("/p") for host in (local, *hosts)])
    if portal:
        for host in hosts:
            host.routes = redirect(302, lobby.url(f"/welcome?from={host.ip}")) if portal == "redirects" else OK
    else:
        web.unplug(*hosts)
    said = checkrefs(project, web, "recent=0", status=2).stderr
    assert f"12 of 13 hosts {'lead to one portal' if portal else 'could not be reached'}" in said
    assert set(issues(project).values()) == {""}


def test_a_run_of_failing_links_first_tries_hosts_that_answered(project, web):
    living, dead = [web.add(FILE) for _ in range(3)], [web.add(None) for _ in range(12)]
    assert check(project, web, [host.url() for host in living + dead]) == [""] * 3 + ["URL Not Found"] * 12
    checkrefs(project, web, "mode=failing")
    web.unplug(*living)
    assert "answered last time" in checkrefs(project, web, "mode=failing", status=2).stderr
    assert project.column("SELECT max(broken_count) FROM webref") == [2]


@needs_shutdown
def test_an_outage_that_begins_during_a_run_is_not_recorded(project, web):
    def last_words(request):
        for host in living:
            host.socket.shutdown(2)
        return b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n"

    closing = Reply(headers={"Content-Type": "application/pdf", "Connection": "close"})
    living = [web.add(closing), web.add(closing), web.add(last_words)]
    later = [web.add(None) for _ in range(12)]
    register(project, [host.url() for host in living + later], "page_connections = 1")
    checkrefs(project, web, status=2)
    assert sorted(issues(project).values()) == [""] * 3 + [UNCHECKED] * 12


@pytest.mark.parametrize("arguments", ["ids=1", "recent=0"])
def test_an_outage_is_seen_in_a_run_of_few_hosts_whose_names_are_not_found(project, web, arguments):
    hosts = {f"{name}.test": web.add(FILE) for name in "abc"}
    names = {name: [host.ip] for name, host in hosts.items()}
    check(project, web, [f"http://{name}:{host.port}/" for name, host in hosts.items()], program=resolving(names))
    assert "none of 3 hosts" in checkrefs(project, web, arguments, program=resolving({}), status=2).stderr
    assert set(issues(project).values()) == {""}
    del names["a.test"]
    checkrefs(project, web, arguments, program=resolving(names))
    assert project.column("SELECT state FROM webrefs ORDER BY id") == ["broken", "ok", "ok"]


def test_check_skips_only_todays_passes_and_none_from_the_future(project, web):
    host = web.add(FILE)
    check(project, web, list(map(host.url, ["/today", "/week", "/future"])))
    project.rows("UPDATE webref SET checked_at = datetime('now', iif(id = 2, '-7 days', '+1 year')) WHERE id > 1")
    host.requests.clear()
    project.run("check", env=web.env)
    assert sorted(request.path for request in host.requests) == ["/future", "/week"]


def test_ruled_links_are_looked_at_every_three_months_and_contradictions_listed(project, web):
    host = web.add({"/died": Reply(403), "/always-404": GONE, "/revived": GONE})
    check(project, web, list(map(host.url, ["/died", "/always-404", "/revived"])))
    project.rows("UPDATE webref SET ruling = 'Manual Check OK', ruled_at = datetime('now', '-99 days') WHERE id < 3")
    project.rows("UPDATE webref SET defunct_at = datetime('now', '-99 days') WHERE id = 3")
    project.rows("UPDATE past_check SET checked_at = datetime('now', '-100 days')")
    age(project, "-100 days")
    host.routes = {"/revived": FILE}
    listed = re.findall(r"  (\w+.*, now \w+): http\S+ \(ID (\d)\)", checkrefs(project, web).stderr)
    assert listed == [("marked OK, now 404", "1"), ("defunct, now alive", "3")]
    assert project.rows("SELECT state, defunct FROM webrefs ORDER BY id") == [("ok", 0), ("ok", 0), ("ok", 1)]
    assert "defunct, now alive" in project.run("refs", "errors").stdout
    assert "/revived" in next(project.folder.rglob("contradicted.html")).read_text()
    project.run("refs", "set", "3", "--defunct")
    said = checkrefs(project, web).stderr
    assert "Selected 0" in said
    assert "now alive" not in said


def test_a_lone_failure_is_held_only_briefly():
    watch = OutageWatch({str(number) for number in range(10)})
    watch.add("0", DOWN, "dead", now=0)
    assert watch.take(now=5) == []
    for host in "12":
        watch.add(host, None, host, now=6)
    watch.add("3", DOWN, "late", now=7)
    assert watch.take(now=7.5) == ["1", "2", "dead"]
    assert watch.take(now=8.5) == ["late"]


def test_an_address_that_was_private_is_checked_once_it_is_allowed(project, web):
    host = web.add({"/p": OK}, ip="127.78.0.1")
    assert check(project, web, [host.url("/p")]) == ["Private Address"]
    checkrefs(project, web, "-s", "WEBLINKS_ALLOW_NETWORKS=127.78.0.0/16")
    assert issues(project) == {host.url("/p"): ""}
