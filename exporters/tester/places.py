"""The places in pages and sources that use something, as HTML. They are too many for a template."""

from collections.abc import Iterable
from functools import cache, partial

from weblinks.exporters.templating import text_html
from weblinks.exporters.tester.edition import Edition
from weblinks.store import reporting
from weblinks.store.dossier import Token
from weblinks.store.webrefs import Use


class Places:
    """Rows for `ul.uses`."""

    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._page = cache(partial(_page_parts, edition))
        self._text = cache(partial(_html, edition))

    def row(self, page: str, line: int | None, words: str = "", title: str | None = None) -> str:
        name, path = self._page(page, title)
        quoted = f" <q>{self._text(words)}</q>" if words else ""
        return f"<li><span>{name}{quoted}</span> <code>{path}</code> <small>{f'line {line}' if line else ''}</small>\n"

    def of_uses(self, uses: Iterable[Use]) -> list[str]:
        shows, row = self._edition.shows_page, self.row
        return [row(page, line, text, title) for _, page, title, line, _, text in uses if shows(page)]

    def of_tokens(self, tokens: Iterable[Token]) -> list[str]:
        if self._edition.public:
            return [self.row(each.page, None) for each in tokens if each.page and self._edition.shows_page(each.page)]
        return [
            f"<li><span>{self._page(page, None)[0] if page else ''}</span> "
            f"<code>{self._text(source)}{'' if key is None else f', row {self._text(key)}'}</code> "
            f"<small>line {line}</small>\n"
            for _, source, key, line, page in tokens
        ]


def _html(edition: Edition, text: str) -> str:
    return text_html(edition.text(text))


def _page_parts(edition: Edition, page: str, title: str | None) -> tuple[str, str]:
    name = _html(edition, (reporting.title_of(page) if title is None else title) or page or "/")
    href = edition.site_href(page)
    return f'<a href="{text_html(href)}" target="_blank">{name}</a>' if href else name, _html(edition, page)
