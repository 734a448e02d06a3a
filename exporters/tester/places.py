"""The places in pages and sources that use something, as HTML. They are too many for a template."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial

from weblinks.core.formats.table import format_of
from weblinks.exporters.templating import text_html
from weblinks.exporters.tester.context import ReportContext
from weblinks.store.register.webrefs import Use
from weblinks.store.reports import reporting
from weblinks.store.reports.webref_details import Token


class PlaceHtml:
    """Rows for `ul.uses`."""

    def __init__(self, report: ReportContext) -> None:
        self._report = report
        self._page = cache(partial(_page_parts, report))
        self._text = cache(partial(_html, report))

    def cells(self, page: str, line: int | None, words: str = "", title: str | None = None) -> str:
        return _cells(*self._page(page, title), self._text(words), format_of(page).place_at(line))

    def source_cells(self, file: str, line: int | None) -> str:
        return _cells("", self._text(file), "", format_of(file).place_at(line))

    def of_uses(self, uses: Iterable[Use]) -> list[str]:
        shows, cells = self._report.shows_page, self.cells
        return [f"<li>{cells(page, line, text, title)}\n" for _, page, title, line, _, text in uses if shows(page)]

    def of_every_use(self) -> dict[int, list[str]]:
        """Returns the rows of each webref. It goes by page, so that what a page's rows share is made once."""
        rows, html = defaultdict(list), self._text
        for page, title, links in reporting.links_by_page():
            if self._report.shows_page(page):
                (name, path), form = _page_parts(self._report, page, title), format_of(page)
                for webref_id, line, words in links:
                    rows[webref_id].append(f"<li>{_cells(name, path, html(words), form.place_at(line))}\n")
        return rows

    def of_tokens(self, tokens: Iterable[Token]) -> list[str]:
        if self._report.public:
            return [f"<li>{self.cells(page, None)}\n" for *_, page in tokens if page and self._report.shows_page(page)]
        return [
            f"<li><span>{self._page(page, None)[0] if page else ''}</span> "
            f"<code>{self._text(source)}{'' if key is None else f', row {self._text(key)}'}</code> "
            f"<small>line {line}</small>\n"
            for _, source, key, line, page in tokens
        ]


def _cells(name: str, path: str, words: str, place: str) -> str:
    return f"<span>{name}{words and f' <q>{words}</q>'}</span> <code>{path}</code> <small>{place}</small>"


def _html(report: ReportContext, text: str) -> str:
    return text_html(report.text(text))


def _page_parts(report: ReportContext, page: str, title: str | None) -> tuple[str, str]:
    name = _html(report, (reporting.title_of(page) if title is None else title) or page or "/")
    href = report.site_href(page)
    return f'<a href="{text_html(href)}" target="_blank">{name}</a>' if href else name, _html(report, page)
