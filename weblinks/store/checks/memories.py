"""Keeps what checks remember of pages and hosts."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

import orjson

from weblinks.core import clock
from weblinks.core.check.memory.editions import Edition
from weblinks.core.check.memory.memories import Memory
from weblinks.core.check.memory.remembering import Kept, Past
from weblinks.core.check.verdicts import Issue, State, Verdict
from weblinks.items import CheckResult
from weblinks.store.checks.titles import IS_ACCEPTED, MEMORY_OF_WEBREF, TITLE
from weblinks.store.connection import LISTED, as_json, rows, transaction, write_many

_READ_AFRESH = timedelta(days=90)
_HONEST_FOR = timedelta(weeks=4)
_MOST_AHEAD = 20_000
_MEMORY = f"{TITLE}, CASE WHEN {IS_ACCEPTED} THEN m.new_signature ELSE m.signature END"


def read_memories(webref_ids: Iterable[int]) -> dict[int, Memory]:
    """Returns the page that each webref held when it was last well. One that was never read is left out."""
    query = f"SELECT w.id, {_MEMORY} FROM webref w JOIN {MEMORY_OF_WEBREF} WHERE w.id IN {LISTED}"
    return {webref_id: Memory.unpack(title, packed) for webref_id, title, packed in rows(query, as_json(webref_ids))}


class PastReader:
    """Reads the pasts of webrefs. Only some are read ahead, since those of a million would take a gigabyte."""

    _QUERY = f"""
        SELECT w.id, w.state, w.issue, w.detail, w.status, w.returned_url, w.chain, w.permanent,
               {_MEMORY}, {IS_ACCEPTED}, m.is_own,
               m.read_at BETWEEN ?2 AND datetime('now', '+1 day')
                   AND NOT EXISTS (SELECT 1 FROM browser_opinion o WHERE o.webref_id = w.id AND o.url = w.url),
               m.etag, m.last_modified, m.checksum
        FROM webref w LEFT JOIN {MEMORY_OF_WEBREF} WHERE w.id IN (SELECT value FROM json_each(?1))"""

    def __init__(self, now: datetime, *, afresh: bool) -> None:
        """With `afresh`, every page is due to be read."""
        self._afresh, self._fresh_since = afresh, clock.stamp(now - _READ_AFRESH)
        self._ahead: dict[int, tuple[Any, ...]] = {}

    def read_ahead(self, webref_ids: Iterable[int]) -> None:
        """One query is quicker than many. A replaced page is read in its turn, since it may be accepted meanwhile."""
        ids = as_json(islice(webref_ids, _MOST_AHEAD))
        found = rows(f"{self._QUERY} AND m.new_signature IS NULL", ids, self._fresh_since)
        self._ahead = {row[0]: row for row in found}

    def read(self, webref_id: int) -> Past:
        row = self._ahead.pop(webref_id, None) or rows(self._QUERY, as_json([webref_id]), self._fresh_since).fetchone()
        if row is None:  # an undo may remove a webref during a check
            return Past(True, None, None, False)
        _, state, issue, detail, status, returned_url, hops, permanent, *remembered = row
        title, packed, accepted, own, fresh, *marks = remembered
        chain = tuple(map(tuple, orjson.loads(hops))) if hops else ()
        passed = None
        if state in (State.OK, State.MOVED):
            passed = Verdict(Issue(issue), detail, status, returned_url, chain, bool(permanent) if chain else None)
        edition = Edition._make([*marks, chain]) if passed and fresh and not self._afresh else None
        kept = Kept(Memory.unpack(title, packed), bool(own), None, edition) if packed else None
        if kept and accepted:  # it was found wherever the link led
            kept = kept._replace(is_own=not chain)
        return Past(state is None, passed, kept, bool(accepted))


def record_memories(results: Iterable[CheckResult]) -> None:
    kept = [(each, each.kept) for each in results if each.kept]
    # An acceptance is of the page that the owner saw, so it must not keep a second replacement quiet.
    write_many(
        f"""UPDATE webref SET accepted_issue = NULL, accepted_at = NULL
            WHERE id = ? AND accepted_issue = '{Issue.CONTENT_REPLACED}'""",
        ((each.webref_id,) for each, _ in kept if each.ends_acceptance),
    )
    write_many(
        """INSERT OR REPLACE INTO page_memory (webref_id, url, read_at, title, signature, is_own,
                                               new_title, new_signature, etag, last_modified, checksum)
           SELECT id, url, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11 FROM webref WHERE id = ?1 AND url = ?2""",
        (
            (
                *(each.webref_id, each.url, each.checked_at, memory.title, memory.pack(), is_own),
                *((replacement.title, replacement.pack()) if replacement else (None, None)),
                *(edition[:3] if edition else (None, None, None)),
            )
            for each, (memory, is_own, replacement, edition) in kept
        ),
    )


def read_honest_hosts(now: datetime) -> set[str]:
    """Returns the origins that gave a real 404 in the last weeks."""
    query = "SELECT origin FROM honest_host WHERE seen_at BETWEEN ? AND ?"
    return {origin for (origin,) in rows(query, clock.stamp(now - _HONEST_FOR), clock.stamp(now))}


def record_probes(statuses: Mapping[str, int | None], now: datetime) -> None:
    """`statuses` has each probed origin's answer for a path that cannot exist."""
    honest = ((origin, clock.stamp(now)) for origin, status in statuses.items() if status in (404, 410))
    with transaction():
        rows(f"DELETE FROM honest_host WHERE origin IN {LISTED}", as_json(statuses))
        write_many("INSERT INTO honest_host (origin, seen_at) VALUES (?, ?)", honest)
