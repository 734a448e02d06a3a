"""The report as a set of files."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from weblinks.core.advice import label
from weblinks.core.cross_references import MARK
from weblinks.core.passwords import discreet_url
from weblinks.core.text import one_line
from weblinks.exporters.cross_references.layout import InOutput
from weblinks.exporters.paging import Entry, Shelf, paginate
from weblinks.exporters.publishing import File
from weblinks.exporters.templating import render, shown
from weblinks.exporters.tester import edition as names
from weblinks.exporters.tester import listings
from weblinks.exporters.tester.edition import Edition
from weblinks.exporters.tester.entries import TONES, Entries
from weblinks.exporters.tester.listings import Listing
from weblinks.exporters.tester.overview import overview
from weblinks.exporters.tester.problems import Problems
from weblinks.store.reporting import Standing
from weblinks.store.webrefs import WebrefRow

_SCRIPT = f"{names.STEM}_Search.js"
_READ_AT_ONCE = 20_000  # webrefs, at about 4 KB each


class _Lists:
    """Makes the pages of lists. A register of the usual size is read once; a huge one in parts, for each list."""

    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self._all = Entries(edition, edition.standings) if len(edition.standings) <= _READ_AT_ONCE else None

    def _each(self, members: Sequence[Standing]) -> Iterator[tuple[Entries, int]]:
        for start in range(0, len(members), _READ_AT_ONCE):
            ids = [each.id for each in members[start : start + _READ_AT_ONCE]]
            yield from zip(repeat(self._all or Entries(self.edition, ids)), ids)

    def shelf(self, listing: Listing, places: dict[int, str] | None = None) -> Shelf:
        made = (entries.entry(number, listing.style) for entries, number in self._each(listing.members))
        return Shelf(listing.name, made, places)

    def webrefs(self) -> Iterator[WebrefRow]:
        return (entries.webrefs[number] for entries, number in self._each(list(self.edition.standings.values())))

    def files(self, listing: Listing, shelf: Shelf, *, contents: bool = False) -> Iterator[File]:
        for page in shelf:
            listed = shelf.pages if contents and page.number == 1 else []
            context = {"listing": listing, "page": page, "contents": listed}
            yield page.path, self.edition.render("listing.html", listing.section, **context)


def report_files(edition: Edition) -> Iterator[File]:
    lists = _Lists(edition)
    yield names.STYLESHEET, render("tester/style.css")
    yield from _whole_lists(lists)
    yield from _search(lists)

    others = []
    for section in (names.ISSUES, names.ISSUES_MAP):
        others += (issues := listings.by_issue(edition, section))
        yield section, edition.render("issues.html", section, issues=issues, tones=TONES)
    if not edition.public:
        others += [each for each in (*listings.news(edition), listings.overdue(edition)) if each.members]
        yield from _overview(edition)
    for listing in others:
        yield from lists.files(listing, lists.shelf(listing))


def _whole_lists(lists: _Lists) -> Iterator[File]:
    """Every other page links into these, so they are split first."""
    edition, fullest, briefest = lists.edition, dict[int, str](), dict[int, str]()
    for name in (names.FULL_MAP, names.FULL):
        listing = listings.whole(edition, name)
        yield from lists.files(listing, lists.shelf(listing, fullest), contents=True)
    edition.places = fullest
    brief = listings.whole(edition, names.BRIEF)
    shelf = lists.shelf(brief, briefest)
    briefest.update(fullest)
    edition.places = briefest
    yield from lists.files(brief, shelf, contents=True)


def _overview(edition: Edition) -> Iterator[File]:
    problems = Problems(edition)
    offered = (("Cross references", InOutput.overall), ("Every document", InOutput.document_list))
    paths = [(text, f"{InOutput.top}{name}") for text, name in offered]
    yield (
        names.OVERVIEW,
        overview(edition, problems, [each for each in paths if (edition.config.output / each[1]).is_file()]),
    )
    if problems.findings:
        for page in paginate(names.PROBLEMS, problems.entries(problems.findings)):
            yield page.path, edition.render("problems.html", names.OVERVIEW, page=page, total=len(problems.findings))


def _search(lists: _Lists) -> Iterator[File]:
    """Its data are scripts, since a page on a disk may not fetch. Without them, it offers the list by domain."""
    edition = lists.edition
    listing = listings.whole(edition, names.BY_DOMAIN)
    by_domain = lists.shelf(listing)
    yield from lists.files(listing, by_domain)
    rows = (
        Entry(json.dumps([w.id, shown(w.url), label(w.state, w.issue), TONES[w.state], edition.href(w.id)]) + ",\n")
        for w in lists.webrefs()
    )
    data = Shelf(f"{names.STEM}_Data.js", rows)
    for part in data:
        yield part.path, f"// {MARK}\n(self.webrefs ??= []).push([\n{part.html}]);\n"
    yield _SCRIPT, render("tester/search.js")

    def key(number: str) -> str:
        return one_line(listings.sort_key(discreet_url(edition.standings[int(number)].url)), 50)

    ranges = [(page.path, key(page.ids[0]), key(page.ids[-1])) for page in by_domain.pages if page.ids]
    scripts = chain((part.path for part in data.pages), [_SCRIPT])
    yield names.SEARCH, edition.render("search.html", names.SEARCH, scripts=scripts, ranges=ranges)
