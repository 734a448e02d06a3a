"""`weblinks check`: the whole job."""

import sys

import click

from weblinks.cli._options import Settings, with_settings
from weblinks.core.resources import Kind
from weblinks.exits import FINDINGS
from weblinks.store import links, webrefs
from weblinks.store.connection import open_store

_ERRORS = (Kind.MISSING_FILE, Kind.MISSING_FRAGMENT, Kind.INVALID_URL, Kind.UNREADABLE_PAGE)


@click.command("check")
@click.argument("site", required=False)
@click.option("--base-url", metavar="URL", help="Where the folder is published.")
@click.option("--moved", is_flag=True, help="SITE is this store's site, in a new place.")
@with_settings
def command(settings: Settings, site: str | None, base_url: str | None, moved: bool) -> None:
    """Scan a site, check its outside links, and write the report.

    \b
    Example:
      weblinks check public_html --base-url https://example.org/
    """
    from weblinks.crawling.runner import crawl

    config = settings.load(root=site, base_url=base_url)
    for spider, arguments in (("site", {"moved": moved}), ("checkrefs", {})):
        outcome = crawl(spider, config, arguments)
        print(*outcome.summary, sep="\n", file=sys.stderr)
    with open_store(config.db):
        errors = [problem for problem in links.problems() if problem.kind in _ERRORS]
        broken = list(webrefs.read_webrefs(webrefs.failing_ids()))
    for problem in errors:
        print(f"{problem.page}:{problem.line or 1}: {problem.kind} {problem.href or problem.detail}")
    for webref in broken:
        print(f"webref {webref.id}: {webref.issue} {webref.url}")
    print(f"Next: {outcome.spider.next_step()}", file=sys.stderr)
    if errors or broken:
        sys.exit(FINDINGS)
