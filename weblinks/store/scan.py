"""Writes a scan. All of it is one transaction: a finished scan replaces the inventory, an unfinished one leaves it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import count, islice
from operator import itemgetter
from typing import Any

import orjson

from weblinks.core.resources import Problem, Resource, is_tester_page
from weblinks.core.targets import WEB, Target
from weblinks.items import PageBatch, ReadPage, ScanStarted
from weblinks.store import links, webrefs
from weblinks.store.connection import highest_id, insert_rows, rows, write_many
from weblinks.store.facts import recall, remember
from weblinks.store.models.base import database
from weblinks.store.models.inventory import LINE, THIS_PAGE
from weblinks.store.webrefs import LISTED, as_json

# Sharing spellings only saves room, so the memory for it can be bounded.
_SPELLINGS_REMEMBERED = 1_000_000


def stored_stamps(reading: str) -> dict[str, str]:
    """The stamps of the pages that a scan may keep: none if they were read under other settings."""
    last = recall("reading")
    if not last or last["settings"] != reading:
        return {}
    if highest_id("spelling") > 2 * last["spellings"] + 10_000:
        return {}  # rescans leave unused spellings behind, which reading everything clears out
    # An unreadable page is always tried again: the cause may lie outside the file.
    query = "SELECT path, stamp FROM resource JOIN page USING (path) WHERE anchors IS NOT NULL OR problems IS NULL"
    return dict(rows(query))


class ScanWriter:
    def __init__(self, scan: ScanStarted) -> None:
        self._scan = scan
        database.begin("IMMEDIATE")
        self.changed = self._replace_resources() | self._drop_pages()
        self._targets = {target: number for number, target in links.targets().items()}
        self._spellings: dict[tuple[str, int], int] = {}
        self._readers: dict[int, tuple[list[int], list[int]]] = {}  # our IDs for their targets and spellings
        self._target_ids = count(highest_id("target") + 1)
        self._page_ids = count(highest_id("page") + 1)
        self._last_spelling = highest_id("spelling")

    def _replace_resources(self) -> bool:
        stored, listed = set(links.resources()), set(self._scan.resources)
        write_many("DELETE FROM resource WHERE path = ?", ((each.path,) for each in stored - listed))
        insert_rows("resource", Resource._fields, (each for each in self._scan.resources if each not in stored))
        return stored != listed

    def _drop_pages(self) -> bool:
        if not self._scan.unchanged:
            for table in ("web_link", "page", "spelling", "target"):
                rows(f"DELETE FROM {table}")
            return True
        stale = [number for number, path in rows("SELECT id, path FROM page") if path not in self._scan.unchanged]
        rows(f"DELETE FROM web_link WHERE page_id IN {LISTED}", as_json(stale))
        rows(f"DELETE FROM page WHERE id IN {LISTED}", as_json(stale))
        return bool(stale)

    def add(self, batch: PageBatch) -> None:
        self.changed = True
        if batch.is_first:
            self._readers[batch.reader] = [THIS_PAGE], []
        target_ids, spelling_ids = self._readers[batch.reader]
        target_ids[-1:-1] = self._intern_targets(batch.targets)  # the last stays for the number -1: the page itself
        spelling_ids += self._intern_spellings(batch.hrefs, map(target_ids.__getitem__, batch.href_targets))
        pages, uses = [], []
        for page, number in zip(batch.pages, self._page_ids, strict=False):
            pages.append((number, *_page_row(page, target_ids, spelling_ids)))
            if page.web_links and not is_tester_page(page.path):
                uses += [(number, line, target_ids[target], text) for line, target, text in page.web_links]
        insert_rows("page", _PAGE_COLUMNS, pages)
        insert_rows("web_link", ("page_id", "line", "target_id", "text"), uses)

    def _intern_targets(self, targets: list[Target]) -> Iterable[int]:
        new = [target for target in targets if target not in self._targets]
        self._targets.update(zip(new, self._target_ids, strict=False))
        ids = webrefs.register((name for link_type, name in new if link_type == WEB), "scan")
        insert_rows(
            "target",
            ("id", "link_type", "name", "webref_id"),
            ((self._targets[each], *each, ids[each[1]] if each[0] == WEB else None) for each in new),
        )
        return map(self._targets.__getitem__, targets)

    def _intern_spellings(self, hrefs: list[str], target_ids: Iterable[int]) -> list[int]:
        known = self._spellings
        if len(known) > _SPELLINGS_REMEMBERED:
            known.clear()
        before = len(known)
        offset = self._last_spelling + 1 - before
        ids = [known.setdefault(each, len(known) + offset) for each in zip(hrefs, target_ids, strict=True)]
        new = list(islice(reversed(known), len(known) - before))
        self._last_spelling += len(new)
        insert_rows("spelling", ("href", "target_id"), reversed(new))  # SQLite counts on as we do
        return ids

    def needs_judging(self, judging: str) -> bool:
        """Ask after the last batch."""
        for no_longer_needed in (self._targets, self._spellings, self._readers):
            no_longer_needed.clear()
        return self.changed or recall("judging") != judging

    def judged(
        self, run: int, judging: str, served: Mapping[int, str | None], used: set[int], problems: Iterable[Problem]
    ) -> None:
        remember("judging", judging)
        stored = dict(rows("SELECT id, served FROM target"))
        moved = [(path, number) for number, path in served.items() if stored[number] != path]
        write_many("UPDATE target SET served = ? WHERE id = ?", moved)
        if unused := stored.keys() - used:
            rows(f"DELETE FROM spelling WHERE target_id IN {LISTED}", as_json(unused))
            rows(f"DELETE FROM target WHERE id IN {LISTED}", as_json(unused))
        _replace_problems(problems, run)

    def commit(self) -> None:
        if not self._scan.unchanged:
            remember("reading", {"settings": self._scan.reading, "spellings": self._last_spelling})
        database.commit()


_PAGE_COLUMNS = "id path title link_count web_count other_count problems targets anchors labels links".split()  # noqa: SIM905


def _page_row(page: ReadPage, target_ids: list[int], spelling_ids: list[int]) -> tuple[object, ...]:
    packed = [line * LINE + spelling_ids[each] for line, each in zip(page.lines, page.spellings, strict=True)]
    return (
        page.path,
        page.title,
        len(page.lines),
        len(page.web_links),
        page.other_links,
        orjson.dumps(page.problems, default=tuple).decode() if page.problems else None,
        as_json(map(target_ids.__getitem__, page.targets)),
        page.anchors,
        page.labels,
        orjson.dumps(packed).decode(),
    )


def _replace_problems(problems: Iterable[Problem], run: int) -> None:
    """Write only the difference, and keep the age of a problem whose line has moved."""
    new, gone = problems, list[int]()
    first_runs = {}
    if stored := rows(f"SELECT {', '.join(Problem._fields)}, id, first_run FROM problem").fetchall():
        wanted: Counter[Any] = Counter(problems)
        for row in stored:
            if wanted.get(problem := row[:-2]):
                wanted[problem] -= 1
            else:
                gone.append(row[-2])
                first_runs[_identity(problem)] = row[-1]
        new = list(wanted.elements())
    rows(f"DELETE FROM problem WHERE id IN {LISTED}", as_json(gone))
    dated = ((*each, first_runs.get(_identity(each), run) if gone else run) for each in new)
    insert_rows("problem", (*Problem._fields, "first_run"), dated)


_identity = itemgetter(*map(Problem._fields.index, ("kind", "page", "href", "fragment")))
