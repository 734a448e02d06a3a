"""The report as a set of files."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain

from weblinks.core.advice import label
from weblinks.core.cross_references import MARK
from weblinks.core.text import one_line
from weblinks.exporters.cross_references.layout import InOutput
from weblinks.exporters.paging import Entry, Page, paginate
from weblinks.exporters.publishing import File
from weblinks.exporters.templating import render, shown
from weblinks.exporters.tester import edition as names
from weblinks.exporters.tester import listings
from weblinks.exporters.tester.edition import Edition
from weblinks.exporters.tester.entries import TONES, Entries
from weblinks.exporters.tester.listings import Listing
from weblinks.exporters.tester.overview import overview
from weblinks.exporters.tester.problems import Problems

_SCRIPT = f"{names.STEM}_Search.js"


def report_files(edition: Edition) -> Iterator[File]:
    entries = Entries(edition, edition.standings)
    yield names.STYLESHEET, render("tester/style.css")
    yield from _whole_lists(entries)
    by_domain = _paged(entries, listings.whole(edition, names.BY_DOMAIN))
    yield from _search(entries, by_domain)
    yield from _listed(edition, listings.whole(edition, names.BY_DOMAIN), by_domain, contents=False)

    lists = []
    for section in (names.ISSUES, names.ISSUES_MAP):
        lists += (issues := listings.by_issue(edition, section))
        yield section, edition.render("issues.html", section, issues=issues, tones=TONES)
    if not edition.public:
        lists += [each for each in (*listings.news(edition), listings.overdue(edition)) if each.members]
        yield from _overview(edition)
    for listing in lists:
        yield from _listed(edition, listing, _paged(entries, listing), contents=False)


def _whole_lists(entries: Entries) -> Iterator[File]:
    """Every other page links into these, so they are split first."""
    edition, places = entries.edition, dict[int, str]()
    brief, *fuller = (listings.whole(edition, name) for name in (names.BRIEF, names.FULL_MAP, names.FULL))
    for listing in fuller:
        pages = _paged(entries, listing)
        places |= _places(pages)
        yield from _listed(edition, listing, pages)
    edition.places = places
    pages = _paged(entries, brief)
    edition.places = _places(pages) | places
    yield from _listed(edition, brief, pages)


def _places(pages: Sequence[Page]) -> dict[int, str]:
    return {int(number): page.path for page in pages for number in page.ids}


def _paged(entries: Entries, listing: Listing) -> list[Page]:
    return paginate(listing.name, (entries.entry(each.id, listing.style) for each in listing.members))


def _listed(edition: Edition, listing: Listing, pages: list[Page], contents: bool = True) -> Iterator[File]:
    for page in pages:
        listed = pages if contents and page.number == 1 else []
        yield page.path, edition.render("listing.html", listing.section, listing=listing, page=page, contents=listed)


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


def _search(entries: Entries, by_domain: list[Page]) -> Iterator[File]:
    """Its data are scripts, since a page on a disk may not fetch. Without them, it offers the list by domain."""
    edition = entries.edition
    found = (entries.webrefs[number] for number in edition.standings)
    rows = (
        Entry(json.dumps([w.id, shown(w.url), label(w.state, w.issue), TONES[w.state], edition.href(w.id)]) + ",\n")
        for w in found
    )
    data = paginate(f"{names.STEM}_Data.js", rows)
    for part in data:
        yield part.path, f"// {MARK}\n(self.webrefs ??= []).push([\n{part.html}]);\n"
    yield _SCRIPT, render("tester/search.js")

    def key(number: str) -> str:
        return one_line(listings.sort_key(entries.webrefs[int(number)].url), 50)

    ranges = [(page.path, key(page.ids[0]), key(page.ids[-1])) for page in by_domain if page.ids]
    scripts = chain((part.path for part in data), [_SCRIPT])
    yield names.SEARCH, edition.render("search.html", names.SEARCH, scripts=scripts, ranges=ranges)
