"""Reads the inventory."""

from array import array
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import orjson

from weblinks.core.resources import Problem, Resource
from weblinks.core.targets import Target
from weblinks.store.connection import highest_id, rows
from weblinks.store.models.inventory import LINE
from weblinks.store.views import spelling_columns
from weblinks.store.webrefs import LISTED, as_json

_SPELLINGS_REMEMBERED = 300_000


class Spelling(NamedTuple):
    id: int
    href: str
    target: int


class Totals(NamedTuple):
    pages: int  # and stylesheets
    links: int
    web_links: int
    other_links: int


def resources() -> list[Resource]:
    return list(map(Resource._make, rows("SELECT path, role, size, stamp FROM resource")))


def targets() -> dict[int, Target]:
    return {number: (link_type, name) for number, link_type, name in rows("SELECT id, link_type, name FROM target")}


def targets_by_page() -> dict[str, Sequence[int]]:
    return {path: array("I", orjson.loads(numbers)) for path, numbers in rows("SELECT path, targets FROM page")}


def anchors_by_page() -> dict[str, dict[str, int]]:
    found = rows("SELECT path, anchors FROM page WHERE anchors IS NOT NULL")
    return {path: orjson.loads(anchors) for path, anchors in found}


def page_problems() -> list[Problem]:
    found = rows("SELECT problems FROM page WHERE problems IS NOT NULL")
    return [Problem(*each) for (problems,) in found for each in orjson.loads(problems)]


def spellings_of(target_ids: Iterable[int]) -> Iterator[Spelling]:
    query = f"SELECT id, href, target_id FROM spelling WHERE target_id IN {LISTED}"
    return map(Spelling._make, rows(query, as_json(target_ids)))


def fragments() -> Iterator[tuple[int, int, str]]:
    """The ID, target and fragment of each spelling that has one. Whole columns come three times as fast as rows."""
    query = """SELECT json_group_array(id), json_group_array(target_id),
                      json_group_array(substr(href, instr(href, '#') + 1))
               FROM spelling WHERE id > ?1 AND id <= ?1 + ?2 AND instr(href, '#') AND target_id"""
    last, step = highest_id("spelling"), 20_000
    chunks = (map(orjson.loads, rows(query, start, step).fetchone()) for start in range(0, last, step))
    return chain.from_iterable(zip(*columns, strict=True) for columns in chunks)


def spellings(ids: Iterable[int]) -> Iterator[Spelling]:
    query = f"SELECT id, href, target_id FROM spelling WHERE id IN {LISTED}"
    return map(Spelling._make, rows(query, as_json(ids)))


def served_spellings() -> Iterator[tuple[int, str, str, str, str | None]]:
    """The ID and href of each spelling that leads out of its page, with its target's type, name and resource."""
    return rows("SELECT s.id, href, link_type, name, served FROM spelling s JOIN target t ON t.id = s.target_id")


def web_urls() -> list[str]:
    return [name for (name,) in rows("SELECT name FROM target WHERE webref_id IS NOT NULL")]


def places(spellings: Container[int], pages: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """The page, line and spelling of each link in `pages` that has one of `spellings`."""
    query = f"SELECT path, links FROM page WHERE path IN {LISTED} ORDER BY path"
    for path, packed in rows(query, as_json(pages)):
        yield from [(path, link // LINE, link % LINE) for link in orjson.loads(packed) if link % LINE in spellings]


def raw_links(size: int) -> Iterator[list[tuple[Any, ...]]]:
    """The view's rows in path order, about `size` at a time. Reading each spelling once is three times as fast."""
    known: dict[int, tuple[Any, ...]] = {}
    query = f"""SELECT s.id, {spelling_columns("NULL")}
                FROM spelling s LEFT JOIN target t ON t.id = s.target_id WHERE s.id IN {LISTED}"""
    for pages in _packed_pages(size):
        if len(known) > _SPELLINGS_REMEMBERED:
            known.clear()
        needed = {link % LINE for _, packed in pages for link in packed}.difference(known)
        known.update((row[0], row[1:]) for row in rows(query, as_json(needed)))
        yield [
            (path, link // LINE, href, link_type, path if target is None else target, fragment, webref)
            for path, packed in pages
            for link in packed
            for href, link_type, target, fragment, webref in [known[link % LINE]]
        ]


def _packed_pages(size: int) -> Iterator[list[tuple[str, list[int]]]]:
    pages, count = [], 0
    for path, packed in rows("SELECT path, links FROM page ORDER BY path"):
        pages.append((path, orjson.loads(packed)))
        if (count := count + len(pages[-1][1])) >= size:
            yield pages
            pages, count = [], 0
    yield pages


def problems() -> list[Problem]:
    query = f"SELECT {', '.join(Problem._fields)} FROM problems ORDER BY page, line, kind, href, fragment"
    return list(map(Problem._make, rows(query)))


def count_problems() -> dict[str, int]:
    return dict(rows("SELECT kind, count(*) FROM problems GROUP BY kind"))


def totals() -> Totals:
    sums = rows("SELECT count(*), total(link_count), total(web_count), total(other_count) FROM page").fetchone()
    return Totals(*map(int, sums))
