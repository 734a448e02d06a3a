"""`weblinks check`: the whole job."""

import sys
from pathlib import Path

import click

from weblinks.cli._gate import Gate, with_gate
from weblinks.cli._options import Settings, with_settings
from weblinks.config.convert import converted
from weblinks.core.errors import UserError
from weblinks.core.findings import Severity
from weblinks.core.text import counted
from weblinks.exits import FINDINGS
from weblinks.store import webrefs
from weblinks.store.connection import open_store


@click.command("check")
@click.argument("site", required=False)
@click.option("--mode", metavar="MODE", help="Which webrefs to check: full, new, timeouts or failing. [default: full]")
@click.option("--recent", metavar="DAYS", help="For how long a pass stands; 0 checks everything again. [default: 10]")
@click.option("--dot-files", is_flag=True, help="Read dot-files as pages too (never .git).")
@click.option("--moved", is_flag=True, help="SITE is this store's site, in a new place.")
@with_gate
@with_settings
def command(
    settings: Settings, gate: Gate, site: str | None, mode: str | None, recent: str | None, dot_files: bool, moved: bool
) -> None:
    """Scan a site, check its outside links, and write the report. Exits 1 on errors and broken links.

    \b
    Examples:
      weblinks check public_html --base-url https://example.org/
      weblinks check --mode new --fail-on moved --format junit > links.xml
    """
    from weblinks.crawling.runner import crawl, spider_named

    config = gate.applied_to(settings.load(root=site, base_url=gate.base_url, dot_files=dot_files or None))
    choice = {name: value for name, value in (("mode", mode), ("recent", recent)) if value is not None}
    if choice:  # a slip must not wait for the scan
        converted(spider_named("checkrefs").Arguments, choice, "option", Path.cwd())
    gate.say(*crawl("site", config, {"moved": moved}, quiet=gate.quiet).summary)
    outcome = crawl("checkrefs", config, choice, quiet=gate.quiet)
    gate.say(*outcome.summary)
    not_reached = outcome.spider.not_reached
    with open_store(config.db):
        findings = gate.findings(config, webrefs=True)
        gate.print(findings, config, webrefs=webrefs.count_by_state(), not_reached=not_reached)
    gate.say(f"Next: {outcome.spider.next_step()}")
    if not_reached and (gate.write_baseline or not findings.count(Severity.ERROR)):
        left = counted(not_reached, "webref")
        raise UserError(f"The check is unfinished, with {left} not reached. Run it again, or raise max_runtime.")
    sys.exit(FINDINGS if gate.fails(findings) else 0)
