"""The search of the report and of `serve`. Both look in the texts made here, and `search.js` matches alike."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from weblinks.core.check.advice import label
from weblinks.core.errors import UserError
from weblinks.core.register.entries import typed_id
from weblinks.core.urls.passwords import discreet_url
from weblinks.core.urls.whatwg import web_url
from weblinks.exporters.tester.context import ReportContext
from weblinks.store.reports import reporting

_NOT_COMPARED = re.compile(r"^[a-z]+://([^/]*@)?(www\.)?|(?<=.)/$")


class Findable(NamedTuple):
    id: int
    url: str
    state: str
    issue: str
    text: str  # a word may stand anywhere in this or in the URL
    labels: str  # here a word must begin one, or "ok" would find all that is "broken"


def findables(report: ReportContext) -> Iterator[Findable]:
    aliases = {} if report.public else reporting.aliases()
    for webref_id, url, state, issue, rulings, written in reporting.searched_columns():
        shown, badge = discreet_url(url), label(state, issue)
        parts = [_decoded(shown)] if "%" in shown else []
        if webref_id in aliases:
            parts += [_decoded(discreet_url(each)) for each in aliases[webref_id]]
        if written and not report.public:
            parts.append(report.text(written))
        yield Findable(webref_id, shown, state, badge, " ".join(parts).lower(), f" {state} {badge} {rulings}".lower())


def titles(report: ReportContext, wanted: Callable[[str], bool] = bool) -> Iterator[tuple[str, list[int]]]:
    """Yields the title of each page, with the webrefs that it uses."""
    shown = ((page, report.text(title).lower()) for page, path, title in reporting.titles() if report.shows_page(path))
    chosen = {page: title for page, title in shown if wanted(title)}
    return ((chosen[page], sorted(ids)) for page, ids in reporting.webrefs_of_pages(chosen).items())


def search(report: ReportContext, query: str) -> tuple[int | None, set[int]]:
    """Returns the ID that the query is, if any, and the webrefs that have all of its words."""
    found = list(findables(report))
    named = None
    with suppress(UserError):  # a number that is too long for an ID
        named = typed_id(query)
    for word in query.split():
        found = _having(report, word, found)
    return named, {each.id for each in found}


def _having(report: ReportContext, word: str, candidates: list[Findable]) -> list[Findable]:
    """A pasted URL is found whatever its scheme, and a host in its own script."""
    as_url = web_url(word if "://" in word else f"http://{word}") or word
    spellings = {_NOT_COMPARED.sub("", _decoded(each).lower()) for each in (word, as_url)}
    occurs = re.compile("|".join(map(re.escape, spellings))).search
    titled = {each for _, ids in titles(report, lambda title: bool(occurs(title))) for each in ids}
    start = f" {word.lower()}"
    return [w for w in candidates if w.id in titled or start in w.labels or occurs(f"{w.url.lower()} {w.text}")]


def _decoded(url: str) -> str:
    try:
        return unquote(url, errors="strict")
    except UnicodeDecodeError:
        return url
