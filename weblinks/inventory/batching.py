"""Resolves the links of documents, and packs them into a batch."""

from array import array
from collections import Counter

import orjson

from weblinks.core.extract import Document
from weblinks.core.fragments import has_anchor
from weblinks.core.resources import Kind, Problem
from weblinks.core.targets import INVALID, OTHER, WEB, Address, Target, target_of
from weblinks.core.urls import MAX_URL_LENGTH, URL_SPACE, resolve
from weblinks.items import THIS_PAGE, PageBatch, ReadPage


def base_of(document: Document, url: str) -> str:
    """What the links of the document at `url` are relative to."""
    base = None if document.base is None else resolve(document.base, url, document.encoding)
    return base if base and not base.startswith(("data:", "javascript:")) else url


class BatchBuilder:
    def __init__(self, address: Address) -> None:
        self.batch = PageBatch()
        self._address = address
        self._target_numbers: dict[Target, int] = {}
        # Pages of one folder repeat each other's links, and a link costs 20 times more to resolve than to look up.
        self._known: dict[tuple[str, str], tuple[dict[str, int], dict[str, int]]] = {}
        self._web: set[int] = set()
        self._other: set[int] = set()
        self._local: set[int] = set()

    def add(self, path: str, document: Document, *, has_anchors: bool) -> None:
        url = self._address.url_of(path)
        spellings = self._spell(document, url, base_of(document, url))
        distinct = set(spellings)
        href_targets = self.batch.href_targets
        web_links = []
        if web := distinct & self._web:
            web_links = [
                (document.lines[index], href_targets[spelling], document.text_of(index))
                for index, spelling in enumerate(spellings)
                if spelling in web
            ]
        other = distinct & self._other
        page = ReadPage(
            path=path,
            title=document.title,
            lines=array("I", document.lines),
            spellings=array("I", spellings),
            targets=list(set(map(href_targets.__getitem__, distinct)) - {THIS_PAGE}),
            web_links=web_links,
            other_links=sum(map(Counter(spellings).__getitem__, other)) if other else 0,
            anchors=orjson.dumps(document.anchors).decode() if has_anchors else None,
            labels=orjson.dumps(document.labels).decode() if document.labels else None,
            problems=self._problems(path, document, spellings, distinct & self._local),
        )
        self.batch.pages.append(page)

    def add_unreadable(self, path: str, cause: str) -> None:
        problem = Problem(Kind.UNREADABLE_PAGE.value, path, detail=cause)
        self.batch.pages.append(ReadPage(path, "", array("I"), array("I"), [], [], 0, None, None, [problem]))

    def _spell(self, document: Document, url: str, base: str) -> list[int]:
        """The number of each link's spelling."""
        # A `base` is the same for the whole of its scope; so is a folder, for all but a link to the page itself.
        scope = base if document.base is not None else "folder " + url.partition("?")[0].rpartition("/")[0]
        known, addresses = self._known.setdefault((scope, document.encoding), ({}, {}))
        this_page_only = []
        for written in dict.fromkeys(document.hrefs):
            if written in known:
                continue
            href = written.strip(URL_SPACE)
            address, hash_mark, _ = href.partition("#")
            number = len(self.batch.hrefs)
            target = addresses.get(address)
            if target is None:
                if not address and document.base is None:
                    target = THIS_PAGE
                    if hash_mark:
                        self._local.add(number)
                else:
                    link_type, name = target_of(resolve(href, base, document.encoding), self._address)
                    if len(href) > MAX_URL_LENGTH:
                        name, href = "data:" if href.startswith("data:") else INVALID, href[:200] + "…"
                    target = self._number_of((link_type, name))
                    if link_type == WEB:
                        self._web.add(number)
                    elif link_type == OTHER:
                        self._other.add(number)
                    elif address.removeprefix(base.partition("//")[0])[:1] in ("", "?"):
                        this_page_only.append(written)
                    else:
                        addresses[address] = target
            known[written] = number
            self.batch.hrefs.append(href)
            self.batch.href_targets.append(target)
        spellings = list(map(known.__getitem__, document.hrefs))
        for written in this_page_only:
            del known[written]
        return spellings

    def _number_of(self, target: Target) -> int:
        number = self._target_numbers.setdefault(target, len(self._target_numbers))
        if number == len(self.batch.targets):
            self.batch.targets.append(target)
        return number

    def _problems(self, path: str, document: Document, spellings: list[int], local: set[int]) -> list[Problem]:
        hrefs, anchors = self.batch.hrefs, document.anchors
        problems = [
            Problem(Kind.DUPLICATE_FRAGMENT.value, path, line, fragment=name, detail=f"first at line {anchors[name]}")
            for name, line in document.duplicates.items()
        ]
        if lost := {number for number in local if not has_anchor(hrefs[number][1:], anchors)}:
            problems += [
                Problem(Kind.MISSING_FRAGMENT.value, path, line, hrefs[number], hrefs[number][1:], path)
                for line, number in zip(document.lines, spellings, strict=True)
                if number in lost
            ]
        return problems
