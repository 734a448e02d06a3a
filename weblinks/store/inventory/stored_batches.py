"""Reads the stored inventory a batch at a time, in the form in which a scan looks for its problems."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from weblinks.core.site.resources import Problem
from weblinks.core.urls.targets import Spellings, Target
from weblinks.store.connection import columns, highest_id, rows
from weblinks.store.inventory import links

_SPELLINGS_A_BATCH, _PAGES_A_BATCH = 20_000, 200


class StoredPage(NamedTuple):
    path: str
    targets: Sequence[int]
    anchors: str | None
    problems: Sequence[Problem]
    links: str | None
    hints: str | None


class StoredBatch(NamedTuple):
    """Its rows refer only to each other and to those of earlier batches. All numbers are the store's IDs."""

    targets: Sequence[tuple[int, Target]] = ()
    spellings: Spellings = Spellings()
    pages: Sequence[StoredPage] = ()


# The resource that answers, the fragment that a redirect on the way gives, and the target.
Served = tuple[str | None, str | None, int]


class BatchProblems(NamedTuple):
    served: Sequence[Served]
    problems: Sequence[Problem]


def stored_batches(*, with_links: bool) -> Iterator[StoredBatch]:
    """Without their links, pages yield no problem of the kinds in `LEADS_NOWHERE`."""
    yield StoredBatch(targets=list(links.targets().items()))
    spellings = "spelling WHERE id > ?1 AND id <= ?1 + ?2 AND target_id"
    for start in range(0, highest_id("spelling"), _SPELLINGS_A_BATCH):  # pages are judged after their spellings
        found_columns = columns(("id", "href", "target_id"), spellings, start, _SPELLINGS_A_BATCH)
        yield StoredBatch(spellings=Spellings(*found_columns))
    found = rows("SELECT path, targets, anchors, problems, iif(?, links, NULL), hints FROM page", with_links)
    while pages := found.fetchmany(_PAGES_A_BATCH):
        yield StoredBatch(
            pages=[
                StoredPage(path, orjson.loads(targets), anchors, _problems(problems), packed, hints)
                for path, targets, anchors, problems, packed, hints in pages
            ]
        )


def _problems(stored: str | None) -> Sequence[Problem]:
    return list(map(Problem._make, orjson.loads(stored))) if stored else ()
