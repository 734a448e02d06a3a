"""The page on which one webref is decided, alone or as a step of the queue."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from weblinks.core import clock
from weblinks.core.advice import ADVICE, label
from weblinks.core.domains import registered_domain
from weblinks.core.entries import twins
from weblinks.core.passwords import discreet_url
from weblinks.core.verdicts import Issue, State
from weblinks.exporters.templating import is_web_url
from weblinks.exporters.tester.entries import TONES, Entries, archived_copy
from weblinks.exporters.tester.listings import Style
from weblinks.exporters.tester.live import LiveEdition, QueryPage, turn_to
from weblinks.store import reporting, rulings, search
from weblinks.store.dossier import read_history
from weblinks.store.entries import read_entry
from weblinks.store.reporting import Standing
from weblinks.store.webrefs import ids_of, read_webrefs

# In the queue, a webref is `ok` only when its manual check is overdue.
_PARTS = {"broken": State.BROKEN, "unsure": State.UNSURE, "moved": State.MOVED, "overdue": State.OK}
_USES_IN_QUEUE, _USES_ALONE = 5, 200


class Scope(NamedTuple):
    """Webrefs that one decision can be applied to."""

    words: str
    members: list[Standing]


def triage_page(edition: LiveEdition, only: str, at: int | None) -> str:
    """Of webref `at`; or, now that it is decided, of the one that came after it. `only` is a part or an issue."""
    waiting = _waiting()
    queue = [each for each in waiting if not only or only == each.issue or _PARTS.get(only) == each.state]
    states = Counter(each.state for each in waiting)
    parts = [("", len(waiting)), *((name, states[state]) for name, state in _PARTS.items())]
    context = {"only": only, "parts": parts + [(only, len(queue))] * (only not in ("", *_PARTS)), "queue": queue}
    if not queue:
        return edition.render("triage_done.html", "triage", **context)
    last = reporting.standings([at]).get(at) if at else None
    place = next((index for index, each in enumerate(queue) if last and _order(each) >= _order(last)), 0)
    case = _case(edition, queue[place].id, waiting, QueryPage("webref", 1), _USES_IN_QUEUE)
    return edition.render("triage.html", "triage", place=place, **context, **case)


def webref_page(edition: LiveEdition, number: int, page: int) -> str:
    case = _case(edition, number, _waiting(), QueryPage("webref", page, query={"id": number}), _USES_ALONE)
    return edition.render("webref.html", "", only=None, **case)


def _waiting() -> list[Standing]:
    """The webrefs in use that need a decision."""
    overdue = (each.id for each in rulings.overdue_manual_checks(clock.now()))
    found = reporting.standings([*search.matching_ids(search.Filter(undecided=True)), *overdue])
    return sorted((each for each in found.values() if each.in_use and not each.merged_into), key=_order)


def _order(webref: Standing) -> tuple[int, int]:
    return -webref.links - webref.tokens, webref.id


def _case(edition: LiveEdition, number: int, waiting: list[Standing], page: QueryPage, most: int) -> dict[str, object]:
    entry, entries = read_entry(number), Entries(edition, [number])
    webref = entries.webrefs[number]
    issue = label(webref.state, webref.issue)
    counts = {style: entries.count(number, style) for style in (Style.PAGES, Style.SOURCES)}
    offset = turn_to(page, max(counts.values()), most)
    domain = registered_domain(entry.url) if is_web_url(entry.url) else ""
    loading = [url for url in reporting.urls_that_load(domain) if registered_domain(url) == domain] if domain else []
    return {
        "webref": webref,
        "entries": entries,
        "tones": TONES,
        "urls": entries.urls(number, (' data-key="o"', ' data-key="v"')),
        "advice": ADVICE.get(issue),
        "suggested": _suggested(webref.issue, bool(webref.permanent), bool(webref.confirmed_dead)),
        "archived": archived_copy(edition, webref),
        "history": read_history(number, entry.url),
        "aliases": [discreet_url(each) for each in entry.aliases],
        "uses": [(style, total, entries.some_rows(number, style, most, offset)) for style, total in counts.items()],
        "page": page,
        "domain": domain,
        "loading": sum(url != entry.url for url in loading),
        "scopes": list(_scopes(number, webref.issue, domain, waiting)),
        "twins": [
            edition.censored(each)
            for each in read_webrefs(ids_of(twins(entry.url)).values())
            if each.id != number and not each.merged_into
        ],
    }


def _suggested(issue: str, permanent: bool, confirmed_dead: bool) -> str:
    """The action to make prominent, where the checks alone speak for one."""
    if permanent and issue in (Issue.SECURED, Issue.TRAILING_SLASH):
        return "adopt"
    return "defunct" if confirmed_dead else ""


def _scopes(number: int, issue: str, domain: str, waiting: list[Standing]) -> Iterator[Scope]:
    near = [each for each in waiting if domain and domain in each.url and registered_domain(each.url) == domain]
    alike = [each for each in near if each.issue == issue]
    if any(each.id == number for each in near):
        if len(alike) > 1:
            yield Scope(f"The {len(alike):,} like it on {domain}", alike)
        if len(near) > len(alike):
            yield Scope(f"All {len(near):,} undecided on {domain}", near)
        if len(anywhere := [each for each in waiting if each.issue == issue]) > len(alike):
            yield Scope(f"The {len(anywhere):,} like it anywhere", anywhere)
