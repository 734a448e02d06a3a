"""Resolves the links of documents, and packs them into a batch."""

from collections.abc import Callable, Sequence
from operator import itemgetter

import orjson

from weblinks.core.extract import Document
from weblinks.core.fragments import has_anchor
from weblinks.core.resources import Kind, Problem
from weblinks.core.targets import INTERNAL, OTHER, WEB, Address, Target, target_of
from weblinks.core.urls import MAX_URL_LENGTH, URL_SPACE, resolve, resolver
from weblinks.items import THIS_PAGE, PageBatch, ReadPage


def base_of(document: Document, url: str) -> str:
    """What the links of the document at `url` are relative to."""
    base = None if document.base is None else resolve(document.base, url, document.encoding)
    return base if base and not base.startswith(("data:", "javascript:")) else url


class _Targets:
    """Numbers the targets of a batch."""

    def __init__(self, batch: PageBatch, address: Address) -> None:
        self._targets, self._address = batch.targets, address
        self._numbers: dict[Target, int] = {}
        self._internal: dict[str | None, int] = {}
        self.by_type: dict[str, set[int]] = {INTERNAL: set(), WEB: set(), OTHER: set()}

    def number_of(self, url: str | None) -> int:
        address = url and url.partition("#")[0]
        number = self._internal.get(address)
        if number is None:
            target = target_of(url, self._address)
            number = self._numbers.setdefault(target, len(self._targets))
            if number == len(self._targets):
                self._targets.append(target)
                self.by_type[target[0]].add(number)
            if target[0] == INTERNAL:
                self._internal[address] = number
        return number


class _Spellings(dict[str, int]):
    """The number in a batch of each href's spelling, among documents in which it means the same.

    The pages of a folder repeat each other's links, and a look-up costs a fortieth of resolving.
    """

    resolve: Callable[[str], str | None]

    def __init__(self, batch: PageBatch, targets: _Targets, scheme: str, has_base: bool) -> None:
        self._hrefs, self._href_targets, self._targets = batch.hrefs, batch.href_targets, targets
        self._internal = targets.by_type[INTERNAL]
        self._scheme = scheme
        # Without its fragment an href is more common still.
        self._addresses = {} if has_base else {"": THIS_PAGE}
        self._this_page_only: list[str] = []

    def __missing__(self, written: str) -> int:
        href = written.strip(URL_SPACE)
        address = href.partition("#")[0]
        target = self._addresses.get(address)
        if target is None:
            if len(href) > MAX_URL_LENGTH:
                href, target = href[:200] + "…", self._targets.number_of("data:" if href.startswith("data:") else None)
            else:
                target = self._targets.number_of(self.resolve(href))
                if address.removeprefix(self._scheme)[:1] in ("", "?"):
                    self._this_page_only.append(written)  # `?page=2` means something else on each page of a folder
                elif target in self._internal:
                    self._addresses[address] = target
        number = self[written] = len(self._hrefs)
        self._hrefs.append(href)
        self._href_targets.append(target)
        return number

    def of(self, hrefs: list[str], resolve: Callable[[str], str | None]) -> list[int]:
        self.resolve = resolve
        spellings = list(map(self.__getitem__, hrefs))
        while self._this_page_only:
            del self[self._this_page_only.pop()]
        return spellings


class BatchBuilder:
    def __init__(self, address: Address) -> None:
        self.batch = PageBatch()
        self._address = address
        self._targets = _Targets(self.batch, address)
        self._scopes: dict[tuple[str, bool, str], _Spellings] = {}

    def add(self, path: str, document: Document, *, has_anchors: bool) -> None:
        spellings = self._spell(document, self._address.url_of(path))
        targets = _picked(self.batch.href_targets, spellings)
        distinct = set(targets)
        web, other = (_indexes(targets, distinct & self._targets.by_type[each]) for each in (WEB, OTHER))
        to_itself = _indexes(targets, distinct & {THIS_PAGE}) if has_anchors else []
        page = ReadPage(
            path=path,
            title=document.title,
            lines=document.lines,
            spellings=spellings,
            targets=list(distinct - {THIS_PAGE}),
            web_links=[(document.lines[index], targets[index], document.text_of(index)) for index in web],
            other_links=len(other),
            anchors=orjson.dumps(document.anchors).decode() if has_anchors else None,
            labels=orjson.dumps(document.labels).decode() if document.labels else None,
            problems=_own_problems(path, document, to_itself),
        )
        self.batch.pages.append(page)

    def add_unreadable(self, path: str, cause: str) -> None:
        problem = Problem(Kind.UNREADABLE_PAGE.value, path, detail=cause)
        self.batch.pages.append(ReadPage(path, "", [], [], [], [], 0, None, None, [problem]))

    def _spell(self, document: Document, url: str) -> list[int]:
        base, has_base = base_of(document, url), document.base is not None
        scope = (base if has_base else url.partition("?")[0].rpartition("/")[0], has_base, document.encoding)
        if scope not in self._scopes:
            self._scopes[scope] = _Spellings(self.batch, self._targets, base.partition("//")[0], has_base)
        return self._scopes[scope].of(document.hrefs, resolver(base, document.encoding))


def _picked(values: list[int], indexes: list[int]) -> Sequence[int]:
    return itemgetter(*indexes)(values) if len(indexes) > 1 else [values[index] for index in indexes]


def _indexes(values: Sequence[int], wanted: set[int]) -> list[int]:
    return [index for index, value in enumerate(values) if value in wanted] if wanted else []


def _own_problems(path: str, document: Document, links_to_itself: list[int]) -> list[Problem]:
    """Those that the page alone shows."""
    anchors = document.anchors
    problems = [
        Problem(Kind.DUPLICATE_FRAGMENT.value, path, line, fragment=name, detail=f"first at line {anchors[name]}")
        for name, line in document.duplicates.items()
    ]
    for index in links_to_itself:
        href = document.hrefs[index].strip(URL_SPACE)
        if href[1:] not in anchors and not has_anchor(href[1:], anchors):
            problems.append(Problem(Kind.MISSING_FRAGMENT.value, path, document.lines[index], href, href[1:], path))
    return problems
