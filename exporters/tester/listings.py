"""Which lists of webrefs there are, and what is on each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum, auto
from typing import NamedTuple
from zlib import crc32

from weblinks.core import clock
from weblinks.core.check.advice import ADVICE, label
from weblinks.core.check.news import News
from weblinks.core.check.verdicts import State
from weblinks.core.urls.domains import registered_domain
from weblinks.core.urls.passwords import discreet_url
from weblinks.exporters.tester import context as names
from weblinks.exporters.tester.context import ReportContext
from weblinks.store.checks.contradictions import contradicted_rulings
from weblinks.store.register import rulings
from weblinks.store.reports import reporting
from weblinks.store.reports.reporting import WebrefSummary

WORST = 8  # domains, and pages
_BEFORE_THE_NAME = re.compile(r"^[a-z]+://(?:[^/]*@)?(?:www\.)?")
_NEWS = {
    News.NEWLY_BROKEN: "Broken now, and not at the check before.",
    News.REPLACED: "They load, but no longer hold what they held.",
    News.RECOVERED: "Broken or unsure before, and loading now.",
    News.NEWLY_MOVED: "Redirected now, and not at the check before.",
}


class Style(StrEnum):
    LINES = auto()
    PAGES = auto()  # entries, each with the pages that use it
    SOURCES = auto()


class WebrefList(NamedTuple):
    name: str  # of its first page
    section: str
    title: str
    lead: str
    style: Style
    members: list[WebrefSummary]

    @property
    def state(self) -> str:
        return self.members[0].state

    @property
    def in_use(self) -> int:
        return sum(each.in_use for each in self.members)


def whole(report: ReportContext, name: str) -> WebrefList:
    """Returns one of `WHOLE`, the lists that take no notice of issues."""
    title, lead, style, choose = WHOLE[name]
    section = names.BRIEF if name == names.BY_DOMAIN else name
    return WebrefList(name, section, title, lead, style, choose(report.summaries.values()))


WHOLE: dict[str, tuple[str, str, Style, Callable[[Iterable[WebrefSummary]], list[WebrefSummary]]]] = {
    names.BRIEF: ("Every webref", "One line for each, by ID.", Style.LINES, list),
    names.FULL_MAP: (
        "Every Web link of the sources",
        "By ID, from the map of the sources.",
        Style.SOURCES,
        lambda found: [each for each in found if each.tokens],
    ),
    names.FULL: (
        "Every Web link of the site",
        "By ID, with the pages that use it.",
        Style.PAGES,
        lambda found: [each for each in found if each.links],
    ),
    names.BY_DOMAIN: (
        "Webrefs by domain",
        "In alphabetical order, leaving out the scheme and “www.”",
        Style.LINES,
        lambda found: sorted(found, key=lambda each: sort_key(each.url)),
    ),
}


def sort_key(url: str) -> str:
    return _BEFORE_THE_NAME.sub("", url, count=1)


def by_issue(report: ReportContext, section: str) -> list[WebrefList]:
    """Returns the lists that the page `ISSUES` or `ISSUES_MAP` leads to."""
    from_map = section == names.ISSUES_MAP
    groups = defaultdict(list)
    for each in report.with_issues.values():
        if each.tokens or not from_map:
            groups[label(each.state, each.issue)].append(each)
    return [
        WebrefList(
            f"{section.removesuffix('.htm')}_{issue.replace(' ', '_')}.htm",
            section,
            str(issue),
            advice.meaning,
            Style.SOURCES if from_map else Style.PAGES,
            _urgent_first(groups[issue]),
        )
        for issue, advice in ADVICE.items()
        if issue in groups
    ]


def news(report: ReportContext) -> Iterator[WebrefList]:
    for kind, ids in report.changes.webrefs.items():
        name, found = f"{kind.replace(' ', '-')}.html", _urgent_first(_known(report, ids))
        yield WebrefList(name, names.OVERVIEW, kind.capitalize(), _NEWS[kind], Style.PAGES, found)
    if found := _known(report, list(contradicted_rulings())):
        lead = "Marked OK and now broken, or defunct and now alive. Each ruling stands until you change it."
        yield WebrefList("contradicted.html", names.OVERVIEW, "Contradicted rulings", lead, Style.PAGES, found)


def of_state(report: ReportContext, state: State) -> WebrefList:
    """Returns what a tile of the overview counts."""
    known = report.summaries if state is State.OK else report.with_issues
    found = [each for each in known.values() if each.state == state and each.in_use]
    style = Style.LINES if state in (State.OK, State.UNCHECKED) else Style.PAGES  # nearly all are, and need no work
    title = "OK" if state is State.OK else state.capitalize()
    lead = "Those in use, the most used first."
    return WebrefList(f"state-{state}.html", names.OVERVIEW, title, lead, style, _urgent_first(found))


def failing(report: ReportContext) -> list[WebrefSummary]:
    """Returns the broken and unsure webrefs in use that are neither defunct nor accepted."""
    found = (each for each in report.with_issues.values() if each.state in (State.BROKEN, State.UNSURE))
    return [each for each in found if each.in_use and not each.quiet]


def worst_domains(report: ReportContext, most: int | None = WORST) -> list[WebrefList]:
    groups = defaultdict(list)
    for each in failing(report):
        if domain := registered_domain(discreet_url(each.url)):
            groups[domain].append(each)

    def badness(domain: str) -> tuple[int, int, int, str]:
        found = groups[domain]
        broken = sum(each.state == State.BROKEN for each in found)
        return -broken, -len(found), -sum(each.links for each in found), domain

    lead = "Its broken and unsure webrefs in use, but for the defunct and accepted ones."
    return [
        # A digest, since an address such as `[::1]` is no file name.
        WebrefList(f"domain-{crc32(name.encode()):08x}.html", names.OVERVIEW, name, lead, Style.PAGES, members)
        for name in sorted(groups, key=badness)[:most]
        for members in [_urgent_first(groups[name])]
    ]


def overdue(report: ReportContext) -> WebrefList:
    found = _known(report, [each.id for each in rulings.overdue_manual_checks(clock.now())])
    lead = "Marked OK more than 3 months ago, and due for another look."
    return WebrefList("overdue.html", names.OVERVIEW, "Overdue manual checks", lead, Style.PAGES, found)


def _known(report: ReportContext, ids: list[int]) -> list[WebrefSummary]:
    found = (
        reporting.summaries(webref_id for webref_id in ids if webref_id not in report.with_issues) | report.with_issues
    )
    return [found[webref_id] for webref_id in ids]


def _urgent_first(found: Iterable[WebrefSummary]) -> list[WebrefSummary]:
    return sorted(found, key=lambda each: (not each.in_use, each.quiet, -each.links - each.tokens, each.id))
