"""Splits a long set into numbered pages of a size that a browser opens at once."""

import marshal
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from weblinks.core.site.cross_references import numbered
from weblinks.core.urls.whatwg import encoded_path

# Bytes of entries on one page. The rest of a megabyte is for what surrounds them.
PAGE_SIZE = 900_000
_PAGES_IN_MEMORY = 25
GOES_ON = '<li class="goes-on"><small>This list continues on the next page.</small></li>\n'


class Block(NamedTuple):
    """HTML, already escaped, that can be split between its rows: one URL may have 30,000 uses."""

    head: str
    rows: Sequence[str] = ()
    tail: str = ""
    continued: str = ""  # the head of a later part, if it differs
    label: str = ""  # plain text, for saying what a page runs from and to
    ids: Sequence[str] = ()  # those in `head` that other pages link to
    goes_on: str = ""  # a last row for each part but the last

    @property
    def html(self) -> str:
        return self.head + "".join(self.rows) + self.tail


@dataclass
class ReportPage:
    """This is one page of a numbered set. The macro `pager` makes its navigation."""

    first: str  # the path of page 1
    number: int
    count: int = 0
    parts: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)

    @property
    def path(self) -> str:
        return numbered(self.first, self.number)

    @property
    def html(self) -> str:
        return "".join(self.parts)

    def href(self, number: int | None = None) -> str:
        return "./" + encoded_path(numbered(self.first, number or self.number).rpartition("/")[2])

    def neighbours(self) -> list[int]:
        """Returns the page numbers to offer, so that any page is a few clicks away."""
        steps = (0, 1, 2, 10, 100) if self.count > 9 else range(9)
        near = {self.number + sign * step for step in steps for sign in (-1, 1)}
        return sorted(number for number in {1, self.count, *near} if 1 <= number <= self.count)


def paginate(first: str, entries: Iterable[Block], size: int = PAGE_SIZE) -> list[ReportPage]:
    return _counted(list(_filled(first, entries, size)))


class SpooledPages:
    """Keeps a large set of pages on disk until the last is made, since each says how many there are.

    `pages` have no HTML, and only their first and last label. Iterate once, to get each with its HTML.
    """

    def __init__(self, first: str, entries: Iterable[Block], places: dict[int, str] | None = None) -> None:
        """`places` is given the path of the page that has each ID."""
        self.pages: list[ReportPage] = []
        self._in_memory: list[str] = []
        self._on_disk = tempfile.SpooledTemporaryFile(1)  # noqa: SIM115
        for page in _filled(first, entries, PAGE_SIZE):
            if places is not None:
                places.update(dict.fromkeys(map(int, page.ids), page.path))
            if page.number <= _PAGES_IN_MEMORY:
                self._in_memory.append(page.html)
            else:
                marshal.dump(page.html, self._on_disk)
            self.pages.append(replace(page, parts=[], labels=page.labels[:1] + page.labels[-1:]))
        _counted(self.pages)

    def __iter__(self) -> Iterator[ReportPage]:
        with self._on_disk:
            self._on_disk.seek(0)
            for page in self.pages:
                html = self._in_memory.pop(0) if self._in_memory else marshal.load(self._on_disk)
                yield replace(page, parts=[html] if html else [])


def _counted(pages: list[ReportPage]) -> list[ReportPage]:
    for page in pages:
        page.count = len(pages)
    return pages


def _filled(first: str, entries: Iterable[Block], size: int) -> Iterator[ReportPage]:
    """Yields at least one page. A block is split only if it would not fit on a page of its own."""
    page, room = ReportPage(first, 1), size
    for entry in entries:
        whole = entry.html
        needed = _bytes(whole)
        for index, part in enumerate([whole] if needed <= size else _split(entry, room, size)):
            used = needed if part is whole else _bytes(part)
            if used > room and page.parts:
                yield page
                page, room = ReportPage(first, page.number + 1), size
            room -= used
            page.parts.append(part)
            page.ids += () if index else entry.ids
            if entry.label:
                page.labels.append(entry.label)
    yield page


def _split(entry: Block, room: int, size: int) -> list[str]:
    """Parts of which the first fits in `room`, unless not even one row does, and each other in `size`."""
    parts, head, rows = [], entry.head, list[str]()
    room -= _bytes(head + entry.goes_on + entry.tail)
    for row in entry.rows:
        if _bytes(row) > room and rows:
            parts.append(head + "".join(rows) + entry.goes_on + entry.tail)
            head, rows = entry.continued or entry.head, []
            room = size - _bytes(head + entry.goes_on + entry.tail)
        rows.append(row)
        room -= _bytes(row)
    return [*parts, head + "".join(rows) + entry.tail]


def _bytes(html: str) -> int:
    return len(html) if html.isascii() else len(html.encode("utf-8", "backslashreplace"))
