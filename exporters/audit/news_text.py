"""The new faults of a site in words, for a message to its owner."""

from collections.abc import Iterator, Sequence

from weblinks.config import Config
from weblinks.core.check.news import News
from weblinks.core.site.findings import KINDS, WEBREF_STATES, Finding, Severity
from weblinks.core.site.resources import Problem
from weblinks.core.urls.passwords import discreet_url
from weblinks.exporters.audit.counts import outside_counts
from weblinks.exporters.audit.findings import gather_findings
from weblinks.exporters.audit.findings_text import entry_lines
from weblinks.exporters.audit.places import Places
from weblinks.exporters.audit.source_places import SourcePlaces
from weblinks.store.register import webrefs
from weblinks.store.reports.changes import Changes

_FAULTS_SHOWN = 50


def new_faults(config: Config, changes: Changes) -> list[Finding]:
    """Returns the links that are newly broken or replaced, inside the site or outside, less those that are ignored."""
    ids = [*changes.webrefs[News.NEWLY_BROKEN], *changes.webrefs[News.REPLACED]]
    urls = {discreet_url(each.url) for each in webrefs.read_webrefs(ids)}

    def is_news(problem: Problem) -> bool:
        if problem.kind in WEBREF_STATES:
            return problem.target in urls
        return KINDS[problem.kind].severity is Severity.ERROR and changes.is_new(problem)

    found = gather_findings(config, webrefs=True).entries
    return [each._replace(problems=new) for each in found if (new := list(filter(is_news, each.problems)))]


def news_lines(faults: Sequence[Finding], config: Config) -> Iterator[str]:
    places = Places(config.root)
    for fault in map(SourcePlaces(config, config.plugin_folder).moved, faults[:_FAULTS_SHOWN]):
        yield from (*entry_lines(fault, places, lambda text, _: text, everything=False), "")
    if (more := len(faults) - _FAULTS_SHOWN) > 0:
        yield from (f"The report has {more:,} more.", "")
    yield f"Outside links now: {outside_counts(config)}."
