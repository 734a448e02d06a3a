"""The report as a set of files."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat

import orjson

from weblinks.core.check.verdicts import State
from weblinks.core.site.cross_references import MARK
from weblinks.core.text import one_line
from weblinks.core.urls.passwords import discreet_url
from weblinks.exporters.cross_references.layout import InOutput
from weblinks.exporters.paging import Block, SpooledPages, paginate
from weblinks.exporters.publishing import File
from weblinks.exporters.templating import render, shown
from weblinks.exporters.tester import context as names
from weblinks.exporters.tester import listings, search
from weblinks.exporters.tester.context import ReportContext
from weblinks.exporters.tester.listings import WebrefList
from weblinks.exporters.tester.overview import overview
from weblinks.exporters.tester.problems import ProblemHtml
from weblinks.exporters.tester.webref_html import TONES, WebrefHtml
from weblinks.store.reports.reporting import WebrefSummary

_SCRIPT = f"{names.STEM}_Search.js"
_READ_AT_ONCE = 20_000  # webrefs, at about 4 KB each
_ROWS_A_BLOCK = 200


class _Lists:
    """Makes the pages of lists. A register of the usual size is read once; a huge one in parts, for each list."""

    def __init__(self, report: ReportContext) -> None:
        self.report = report
        self._all = WebrefHtml(report, report.summaries) if len(report.summaries) <= _READ_AT_ONCE else None

    def _each(self, members: Sequence[WebrefSummary]) -> Iterator[tuple[WebrefHtml, int]]:
        for start in range(0, len(members), _READ_AT_ONCE):
            ids = [each.id for each in members[start : start + _READ_AT_ONCE]]
            yield from zip(repeat(self._all or WebrefHtml(self.report, ids)), ids)

    def spooled(self, listing: WebrefList, places: dict[int, str] | None = None) -> SpooledPages:
        made = (entries.entry(webref_id, listing.style) for entries, webref_id in self._each(listing.members))
        return SpooledPages(listing.name, made, places)

    def files(self, listing: WebrefList, spooled: SpooledPages, *, contents: bool = False) -> Iterator[File]:
        for page in spooled:
            listed = spooled.pages if contents and page.number == 1 else []
            context = {"listing": listing, "page": page, "contents": listed}
            yield page.path, self.report.render("listing.html", listing.section, **context)


def report_files(report: ReportContext) -> Iterator[File]:
    lists = _Lists(report)
    yield names.STYLESHEET, render("tester/style.css")
    yield from _whole_lists(lists)
    yield from _search(lists)

    others = []
    for section in (names.ISSUES, names.ISSUES_MAP):
        others += (issues := listings.by_issue(report, section))
        yield section, report.render("issues.html", section, issues=issues, tones=TONES)
    if not report.public:
        others += [each for each in (*listings.news(report), listings.overdue(report)) if each.members]
        others += [*(listings.of_state(report, state) for state in State), *listings.worst_domains(report)]
        yield from _overview(report)
    for listing in others:
        yield from lists.files(listing, lists.spooled(listing))


def _whole_lists(lists: _Lists) -> Iterator[File]:
    """Every other page links into these, so they are split first."""
    report, fullest, briefest = lists.report, dict[int, str](), dict[int, str]()
    for name in (names.FULL_MAP, names.FULL):
        listing = listings.whole(report, name)
        yield from lists.files(listing, lists.spooled(listing, fullest), contents=True)
    report.places = fullest
    brief = listings.whole(report, names.BRIEF)
    spooled = lists.spooled(brief, briefest)
    briefest.update(fullest)
    report.places = briefest
    yield from lists.files(brief, spooled, contents=True)


def _overview(report: ReportContext) -> Iterator[File]:
    problems = ProblemHtml(report)
    offered = (("Cross references", InOutput.overall), ("Every document", InOutput.document_list))
    paths = [(text, f"{InOutput.top}{name}") for text, name in offered]
    yield (
        names.OVERVIEW,
        overview(report, problems, [each for each in paths if (report.config.output / each[1]).is_file()]),
    )
    for page in paginate(names.PROBLEMS, problems.entries(problems.findings)):
        yield page.path, problems.page(page)


def _search(lists: _Lists) -> Iterator[File]:
    """Its data are scripts, since a page on a disk may not fetch. Without them, it offers the list by domain."""
    report = lists.report
    listing = listings.whole(report, names.BY_DOMAIN)
    by_domain = lists.spooled(listing)
    yield from lists.files(listing, by_domain)
    webrefs = (
        [w.id, shown(w.url), w.issue, TONES[w.state], report.href(w.id), shown(w.text), w.labels]
        for w in search.findables(report)
        if w.id in report.summaries
    )
    rows = (orjson.dumps(each).decode() + ",\n" for each in chain(webrefs, search.titles(report)))
    batches = iter(lambda: list(islice(rows, _ROWS_A_BLOCK)), [])
    data = SpooledPages(f"{names.STEM}_Data.js", (Block("", each) for each in batches))
    for part in data:
        yield part.path, f"// {MARK}\n(self.webrefs ??= []).push([\n{part.html}]);\n"
    yield _SCRIPT, render("tester/search.js")

    def key(webref_id: str) -> str:
        return one_line(listings.sort_key(discreet_url(report.summaries[int(webref_id)].url)), 50)

    ranges = [(page.path, key(page.ids[0]), key(page.ids[-1])) for page in by_domain.pages if page.ids]
    scripts = chain((part.path for part in data.pages), [_SCRIPT])
    yield names.SEARCH, report.render("search.html", names.SEARCH, scripts=scripts, ranges=ranges)
