"""Writes the tester pages."""

from collections import defaultdict

from weblinks.config import Config
from weblinks.core.verdicts import Issue
from weblinks.exporters.publishing import Destination
from weblinks.exporters.templating import render
from weblinks.store.webrefs import read_uses, read_webrefs

_STYLESHEET = "weblinks.css"
_FILES = {"WebLinks_Tester_Brief.htm": "brief.html", "WebLinks_Tester.htm": "issues.html", _STYLESHEET: "style.css"}


def write_report(config: Config) -> None:
    """From the open store, into `config.output`."""
    webrefs = list(read_webrefs())
    uses = defaultdict(list)
    for use in read_uses():
        uses[use.webref_id].append(use)
    issues = {issue: found for issue in Issue if issue and (found := [w for w in webrefs if w.issue == issue])}
    context = {"webrefs": webrefs, "issues": issues, "uses": uses, "stylesheet": _STYLESHEET}
    files = ((name, render(template, **context)) for name, template in _FILES.items())
    Destination(config.output, config.world_readable).publish("report", files)
