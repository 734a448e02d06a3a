"""Which lists of webrefs there are, and what is on each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from weblinks.core import clock
from weblinks.core.advice import ADVICE, label
from weblinks.core.verdicts import State
from weblinks.exporters.tester import edition as names
from weblinks.exporters.tester.edition import Edition
from weblinks.store import checks, reporting, rulings
from weblinks.store.reporting import Standing

_BEFORE_THE_NAME = re.compile(r"^[a-z]+://(?:[^/]*@)?(?:www\.)?")


class Style(Enum):
    LINES = auto()
    PAGES = auto()  # entries, each with the pages that use it
    SOURCES = auto()


class Listing(NamedTuple):
    name: str  # of its first page
    section: str
    title: str
    lead: str
    style: Style
    members: list[Standing]

    @property
    def state(self) -> str:
        return self.members[0].state

    @property
    def in_use(self) -> int:
        return sum(each.in_use for each in self.members)


def whole(edition: Edition, name: str) -> Listing:
    """One of `WHOLE`: the lists that take no notice of issues."""
    title, lead, style, choose = WHOLE[name]
    section = names.BRIEF if name == names.BY_DOMAIN else name
    return Listing(name, section, title, lead, style, choose(edition.standings.values()))


WHOLE: dict[str, tuple[str, str, Style, Callable[[Iterable[Standing]], list[Standing]]]] = {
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


def by_issue(edition: Edition, section: str) -> list[Listing]:
    """Those that `ISSUES` or `ISSUES_MAP` leads to."""
    from_map = section == names.ISSUES_MAP
    groups = defaultdict(list)
    for each in edition.with_issues.values():
        if each.tokens or not from_map:
            groups[label(each.state, each.issue)].append(each)
    return [
        Listing(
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


def news(edition: Edition) -> Iterator[Listing]:
    """What the last check changed, unless an edit or a ruling has overtaken it."""
    check = reporting.last_check()
    changes = checks.changes(check[0]) if check else checks.Changes([], [], [])
    for title, lead, ids, states in (
        ("Newly broken", "Broken at the last check, and not before it.", changes.newly_broken, [State.BROKEN]),
        ("Recovered", "Broken or unsure before, and loading now.", changes.recovered, [State.OK, State.MOVED]),
        ("Newly moved", "Redirected at the last check, and not before it.", changes.newly_moved, [State.MOVED]),
    ):
        found = _urgent_first(each for each in _known(edition, ids) if each.state in states and not each.merged_into)
        yield Listing(f"{title.lower().replace(' ', '-')}.html", names.OVERVIEW, title, lead, Style.PAGES, found)


def overdue(edition: Edition) -> Listing:
    found = _known(edition, [each.id for each in rulings.overdue_manual_checks(clock.now())])
    lead = "Marked OK more than 3 months ago, and not checked since."
    return Listing("overdue.html", names.OVERVIEW, "Overdue manual checks", lead, Style.PAGES, found)


def _known(edition: Edition, ids: list[int]) -> list[Standing]:
    found = reporting.standings(number for number in ids if number not in edition.with_issues) | edition.with_issues
    return [found[number] for number in ids]


def _urgent_first(found: Iterable[Standing]) -> list[Standing]:
    return sorted(found, key=lambda each: (not each.in_use, each.quiet, -each.links - each.tokens, each.id))
