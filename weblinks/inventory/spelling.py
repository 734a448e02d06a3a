"""Numbers each distinct href and target, so that a link is resolved once and travels as an integer."""

import re
from collections import defaultdict
from collections.abc import Callable

from weblinks.core.extract import Document
from weblinks.core.targets import INTERNAL, OTHER, WEB, Address, Target, target_of
from weblinks.core.urls import MAX_URL_LENGTH, URL_SPACE, resolve, resolver
from weblinks.items import THIS_PAGE

_CLIMB = re.compile(r"(\.\./)*")
_SHOWN_OF_A_HUGE_URL = 200

# The spelling of each href, and the target of each internal one without its fragment.
_Known = tuple[dict[str, int], dict[str, int]]


def base_of(document: Document, url: str) -> str:
    """What the links of the document at `url` are relative to."""
    base = None if document.base is None else resolve(document.base, url, document.encoding)
    return base if base and not base.startswith(("data:", "javascript:")) else url


class Speller:
    def __init__(self, address: Address) -> None:
        self.hrefs: list[str] = []
        self.href_targets: list[int] = []  # for each href, an index of `targets` or THIS_PAGE
        self.targets: list[Target] = []
        self.by_type: dict[str, set[int]] = {INTERNAL: set(), WEB: set(), OTHER: set()}
        # `../../a.htm` means the same in all folders with one grandparent. So what is known of an href is
        # kept under the folder that it climbs to, and the encoding, which bears on queries.
        self.known: dict[tuple[str | None, str], _Known] = defaultdict(lambda: ({}, {}))
        self.local: _Known = {}, {"": THIS_PAGE}  # `#name` means the same everywhere
        self._address = address
        self._target_numbers: dict[Target, int] = {}
        self._folder: _Folder | None = None

    def spell(self, document: Document, url: str) -> list[int]:
        """For each link of the document at `url`, an index of `hrefs`."""
        base = base_of(document, url)
        key = (base.partition("?")[0].rpartition("/")[0], document.encoding, document.base is not None)
        if self._folder is None or self._folder.key != key:
            self._folder = _Folder(self, key)
        return self._folder.spell(document.hrefs, resolver(base, document.encoding))

    def close(self) -> None:
        self._folder = None  # it refers back to us, and workers hardly look for cycles

    def target_of(self, url: str | None) -> int:
        target = target_of(url, self._address)
        number = self._target_numbers.setdefault(target, len(self.targets))
        if number == len(self.targets):
            self.targets.append(target)
            self.by_type[target[0]].add(number)
        return number


class _Folder(dict[str, int]):
    """The spellings met in the folder being read. Most links are found here, without running any Python."""

    _resolve: Callable[[str], str | None]

    def __init__(self, speller: Speller, key: tuple[str, str, bool]) -> None:
        self.key, self._speller = key, speller
        self._scheme, self._encoding, self._has_base = key[0].partition("//")[0], key[1], key[2]
        self._by_start: dict[str, _Known] = {}
        self._for_this_page_only: list[str] = []

    def spell(self, hrefs: list[str], resolve: Callable[[str], str | None]) -> list[int]:
        self._resolve = resolve
        spellings = list(map(self.__getitem__, hrefs))
        del self._resolve  # it holds a URL of can_ada, which complains at exit of any that a frozen cycle keeps
        while self._for_this_page_only:
            del self[self._for_this_page_only.pop()]
        return spellings

    def __missing__(self, written: str) -> int:
        href = written.strip(URL_SPACE)
        start = href[: len(href) - len(href.lstrip("./"))]
        is_local = href[:1] in ("", "#") and not self._has_base
        spellings, addresses = self._speller.local if is_local else self._by_start.get(start) or self._known_for(start)
        number = spellings.get(written)
        if number is None:
            address = href.partition("#")[0]
            target = addresses.get(address)
            number = len(self._speller.hrefs)
            if target is not None:
                spellings[written] = number
            else:
                href, target = self._resolved(href)
                if address.removeprefix(self._scheme)[:1] in ("", "?"):
                    self._for_this_page_only.append(written)  # `?page=2` means something else on the next page
                else:
                    spellings[written] = number
                    if target in self._speller.by_type[INTERNAL]:  # a webref's fragment is part of it
                        addresses[address] = target
            self._speller.hrefs.append(href)
            self._speller.href_targets.append(target)
        self[written] = number
        return number

    def _known_for(self, start: str) -> _Known:
        climb = _CLIMB.match(start)
        known = self._by_start[start] = self._speller.known[self._resolve((climb and climb[0]) or "."), self._encoding]
        return known

    def _resolved(self, href: str) -> tuple[str, int]:
        """The href as it is stored, and its target."""
        if len(href) <= MAX_URL_LENGTH:
            return href, self._speller.target_of(self._resolve(href))
        return href[:_SHOWN_OF_A_HUGE_URL] + "…", self._speller.target_of("data:" if href.startswith("data:") else None)
