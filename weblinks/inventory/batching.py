"""Packs documents into batches."""

import os
from collections.abc import Sequence
from operator import itemgetter

import orjson

from weblinks.core.extract import Document
from weblinks.core.fragments import has_anchor
from weblinks.core.resources import Kind, Problem
from weblinks.core.targets import INTERNAL, OTHER, WEB, Address
from weblinks.core.urls import URL_SPACE
from weblinks.inventory.spelling import Speller
from weblinks.items import THIS_PAGE, PageBatch, ReadPage

# Remembering spellings only saves time, so the memory for it can be bounded.
_SPELLINGS_REMEMBERED = 700_000


class BatchBuilder:
    """One to a process. Each batch that it gives builds on the one before, so all must be stored, in order."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._pages: list[ReadPage] = []
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._speller = Speller(self._address)
        self._hrefs_sent = self._targets_sent = 0

    def add(self, path: str, document: Document, *, has_anchors: bool) -> None:
        speller, has_anchors = self._speller, has_anchors and not document.forwards
        spellings = speller.spell(document, self._address.url_of(path))
        targets = _picked(speller.href_targets, spellings)
        distinct = set(targets)
        # One pass over all the links leaves the few that need a closer look.
        few = _indexes(range(len(targets)), targets, distinct - speller.by_type[INTERNAL])
        web, other = (_indexes(few, targets, distinct & speller.by_type[each]) for each in (WEB, OTHER))
        to_itself = _indexes(few, targets, distinct & {THIS_PAGE}) if has_anchors else []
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
        self._pages.append(page)

    def add_unreadable(self, path: str, cause: str) -> None:
        problem = Problem(Kind.UNREADABLE_PAGE.value, path, detail=cause)
        self._pages.append(ReadPage(path, "", [], [], [], [], 0, None, None, [problem]))

    def take(self) -> PageBatch:
        """The pages added since the last batch."""
        speller, start = self._speller, self._hrefs_sent
        batch = PageBatch(
            reader=os.getpid(),
            is_first=not start,
            pages=self._pages,
            hrefs=speller.hrefs[start:],
            href_targets=speller.href_targets[start:],
            targets=speller.targets[self._targets_sent :],
        )
        self._pages, self._hrefs_sent, self._targets_sent = [], len(speller.hrefs), len(speller.targets)
        if self._hrefs_sent > _SPELLINGS_REMEMBERED:
            speller.close()
            self._start_afresh()
        return batch


def _picked(values: list[int], indexes: list[int]) -> Sequence[int]:
    return itemgetter(*indexes)(values) if len(indexes) > 1 else [values[index] for index in indexes]


def _indexes(among: Sequence[int], values: Sequence[int], wanted: set[int]) -> list[int]:
    return [index for index in among if values[index] in wanted] if wanted else []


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
