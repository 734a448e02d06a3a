"""Finds the text of a faulty link. A scan keeps no text of internal links, so the page is read again."""

from contextlib import suppress
from pathlib import Path

from weblinks.core.errors import Unreadable
from weblinks.core.formats.table import TEXT_FORMATS, Role, format_of
from weblinks.core.site.resources import Problem
from weblinks.core.urls.whatwg import disk_name
from weblinks.store.inventory.pages import faulty_link_texts, link_texts_of

# A site with a fault in every page must not be read twice.
_MOST_BYTES = 5_000_000


class LinkTexts:
    """Remembers the pages that it has read. It finds no text in a page that has changed."""

    def __init__(self, root: Path | None) -> None:
        self._root, self._room = root, _MOST_BYTES
        self._live = {} if root else faulty_link_texts()
        self._pages: dict[str, dict[tuple[int | None, str], str]] = {}

    def of(self, problem: Problem) -> str:
        if not problem.href or not problem.page:
            return ""
        if text := self._live.get((problem.page, problem.line, problem.href)):
            return text
        if problem.page not in self._pages:
            self._pages[problem.page] = link_texts_of(problem.page) | self._read(problem.page)
        return self._pages[problem.page].get((problem.line, problem.href), "")

    def _read(self, page: str) -> dict[tuple[int | None, str], str]:
        form = format_of(page)
        if self._root and self._room > 0 and (form.role is Role.PAGE or form in TEXT_FORMATS):
            with suppress(OSError, Unreadable):
                file = self._root / disk_name(page)
                if file.is_file() and (size := file.stat().st_size * form.cost) <= self._room:
                    document = form.read(file.read_bytes())
                    self._room -= size
                    places = enumerate(zip(document.lines, document.hrefs, strict=True))
                    return {place: document.text_of(index) for index, place in places}
        return {}
