"""Crawls sites of the simulated web."""

from tests.support.project import links_to
from tests.support.web import Reply

UNPACED = ("-s", "WEBLINKS_HOST_INTERVAL=0")
IGNORING = "restricted=ignore"


def linking(*hrefs, text=""):
    return Reply(body=(links_to(*hrefs) + text).encode())


def typed(content_type, body=b""):
    return Reply(headers={"Content-Type": content_type}, body=body)


def crawl(project, *arguments, flags=(), **options):
    """`arguments` are `name=value`."""
    return project.run(
        "crawl", "site", *(word for each in arguments for word in ("-a", each)), *UNPACED, *flags, **options
    )


def pages(project):
    return set(project.column("SELECT page FROM raw_links"))


def problems(project, kind):
    return project.rows("SELECT page, href FROM problems WHERE kind = ? ORDER BY page, line", kind)


def states(project):
    return dict(project.rows("SELECT url, state FROM webrefs"))


def paths(host):
    return [request.path for request in host.requests]
