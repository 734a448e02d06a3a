"""The limits, as the servers see them."""

import asyncio
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.check.running import check
from tests.support.systems import needs_shutdown
from tests.support.web import OK, Gauge, Reply, redirect, silence

FILE = Reply(headers={"Content-Type": "application/pdf"})


def class_of(request):
    return "static" if request.path.endswith(".pdf") else "page"


def test_page_and_static_limits_are_reached_and_never_passed(project, web):
    gauge = Gauge(class_of, 0.4)
    hosts = [web.add({"/hop": redirect(302, "/hop.pdf"), "*": gauge}) for _ in range(8)]
    urls = [host.url(path) for host in hosts for path in ("/a", "/b", "/a.pdf", "/hop")]
    check(project, web, urls, "page_connections = 5\nstatic_connections = 3")
    assert gauge.peaks == {"page": 5, "static": 3}


def test_without_classes_all_is_one_class(project, web):
    gauge = Gauge(lambda request: request.method, 0.4)
    urls = [web.add(gauge).url(path) for path in ("/a", "/a.pdf") * 5]
    check(project, web, urls, "link_classes = false\npage_connections = 4\nstatic_connections = 1")
    assert gauge.peaks == {"GET": 4}


def test_the_ftp_limit_is_reached_and_a_host_gets_one_connection(project, web):
    talking, peaks, lock = [], [], threading.Lock()

    def greet(connection, ip):
        with lock:
            talking.append(ip)
            peaks.append((len(talking), talking.count(ip)))
        time.sleep(0.4)
        with lock:
            talking.remove(ip)
        with connection:
            connection.sendall(b"530 Members only\r\n")

    def serve(listener):
        for _ in range(2):
            pool.submit(greet, listener.accept()[0], listener.getsockname()[0])

    with ExitStack() as stack, ThreadPoolExecutor(15) as pool:
        urls = []
        for number in range(1, 6):
            listener = stack.enter_context(socket.create_server((f"127.77.201.{number}", 0)))
            listener.settimeout(60)
            pool.submit(serve, listener)
            urls += ["ftp://{}:{}/".format(*listener.getsockname()) + name for name in "ab"]
        assert set(check(project, web, urls, "ftp_connections = 3")) == {"Blocked"}
    assert max(peaks)[0] == 3
    assert {on_host for _, on_host in peaks} == {1}


def test_host_limits_hold_and_a_named_host_has_its_own(project, web):
    gauge = Gauge(class_of, 0.4)
    usual, named, spaced = web.add(Gauge(class_of, 0.4)), web.add(gauge), web.add(FILE)
    toml = f"""host_connections = 3
        hosts."{named.ip}" = {{ connections = 5, static_connections = 1, interval = 0 }}
        hosts."{spaced.ip}".interval = 0.5"""
    urls = [host.url(f"/{n}") for host, count in ((usual, 18), (named, 30), (spaced, 6)) for n in range(count)]
    check(project, web, urls + [named.url(f"/{n}.pdf") for n in range(4)], toml)
    assert (usual.peak, named.peak, gauge.peaks["static"]) == (3, 5, 1)
    assert spaced.requests[-1].at - spaced.requests[0].at > 2


def test_a_429_pauses_its_host_and_no_other(project, web):
    async def limiting(request):
        await asyncio.sleep(0.01)
        return Reply(429, {"Retry-After": "3"}) if request is request.host.requests[0] else FILE

    limited, free = web.add(limiting), web.add(FILE)
    assert set(check(project, web, [host.url(f"/{n}") for host in (limited, free) for n in range(4)])) == {""}
    assert limited.requests[1].at - limited.requests[0].at >= 3
    assert free.requests[-1].at < limited.requests[1].at


def test_hopeless_hosts_are_not_waited_for_once_per_url(project, web):
    hosts = silent, closed, _ = web.add(silence), web.add(Reply(429, {"Retry-After": "9999"})), web.add(None)
    urls = [host.url(f"/{n}") for host in hosts for n in range(200)]
    found = check(project, web, [*urls, web.add(OK).url()], "timeout = 1")
    assert found == ["Timeout"] * 200 + ["Blocked"] * 200 + ["URL Not Found"] * 200 + [""]
    assert len(silent.requests) <= 12
    assert len(closed.requests) <= 6


@needs_shutdown
def test_a_host_that_shuts_us_out_is_not_dead(project, web):
    def once(request):
        request.host.socket.shutdown(socket.SHUT_RDWR)
        return b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n"

    host = web.add(once)
    assert check(project, web, [host.url("/a"), host.url("/b")]) == ["", "Server Error"]


def test_a_host_that_is_a_small_part_of_the_run_gets_one_connection(project, web):
    small = [web.add(FILE) for _ in range(20)]
    urls = [host.url(path) for host in small for path in ("/a.pdf", *(f"/{n}" for n in range(9)))]
    check(project, web, urls, "page_connections = 4\nhost_interval = 0")
    assert sorted(host.connections for host in small)[len(small) // 2] == 1
    assert sum(host.requests[-1].path == "/a.pdf" for host in small) > len(small) // 2  # it has not run ahead
