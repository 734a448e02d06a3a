"""Runs `checkrefs` on links to the simulated web."""

import html
import sys

from tests.support.project import links_to
from tests.support.web import NETWORK

CHECKREFS = ("crawl", "checkrefs")

# `weblinks` with a resolver of our own. No look-up leaves the machine, and no socket opens beyond loopback.
_RESOLVING = """
import socket, sys
from weblinks.cli import main
names, real = {names!r}, socket.getaddrinfo
def resolve(host, port, *arguments, **options):
    found = [host] if host.startswith("127.") else names.get(host, socket.EAI_NONAME)
    if isinstance(found, int):
        raise socket.gaierror(found, "our resolver says so")
    return [each for address in found for each in real(address, port, *arguments, **options)]
socket.getaddrinfo = resolve
main()
"""


def resolving(names):
    """`names` maps a host to its loopback addresses, or to an error number."""
    return [sys.executable, "-c", _RESOLVING.format(names=names)]


def register(project, urls, toml=""):
    project.configure(f'allow_networks = ["{NETWORK}"]\n{toml}')
    project.scan({"index.html": "<meta charset=utf-8>" + links_to(*map(html.escape, urls))})


def checkrefs(project, web, *arguments, env=None, **options):
    """`arguments` are `name=value`, or flags."""
    flags = [word for each in arguments for word in (("-a", each) if "=" in each and each.islower() else (each,))]
    return project.run(*CHECKREFS, *flags, env=web.env | (env or {}), **options)


def issues(project):
    return dict(project.rows("SELECT url, issue FROM webrefs"))


def check(project, web, urls, toml="", **options):
    """The issue of each URL."""
    register(project, urls, toml)
    checkrefs(project, web, **options)
    found = issues(project)
    return [found[url] for url in urls]
