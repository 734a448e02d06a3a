"""Reads and writes whole webrefs. Every edit of the register passes through `write_entries`, within a transaction."""

from collections.abc import Collection, Iterable
from dataclasses import fields

import orjson

from weblinks.core.errors import UserError
from weblinks.core.register.entries import Entry
from weblinks.core.register.versions import owners_fields
from weblinks.store.connection import LISTED, as_json, rows, write_many
from weblinks.store.register.webrefs import ids_of, spend_ids

_OWN = [each.name for each in fields(Entry) if each.name not in ("aliases", "verdict")]
# A new URL clears these. A column that is in neither list is never touched by an edit.
_VERDICT = [
    *("state", "issue", "detail", "status", "returned_url", "chain", "permanent", "seconds", "tries", "checked_at"),
    *("failing_since", "last_good_at", "broken_since", "broken_count"),
]
_NO_VERDICT = dict.fromkeys(_VERDICT) | {"broken_count": 0}


def read_entries(ids: Iterable[int] | None = None) -> dict[int, Entry]:
    """Returns those webrefs, or all, by ID."""
    where, listed = ("", []) if ids is None else (f"WHERE id IN {LISTED}", [as_json(ids)])
    entries = {}
    for row in rows(f"SELECT {', '.join(_OWN + _VERDICT)} FROM webref {where} ORDER BY id", *listed):
        seen = zip(_VERDICT, row[len(_OWN) :], strict=True)
        verdict = {name: value for name, value in seen if value != _NO_VERDICT[name]}
        entries[row[0]] = Entry(**dict(zip(_OWN, row, strict=False)), verdict=verdict)
    query = f"SELECT id, alias.url, replaced_at FROM alias JOIN webref ON id = webref_id {where} ORDER BY 3, 2"
    for webref_id, url, replaced_at in rows(query, *listed):
        entries[webref_id].aliases[url] = replaced_at
    return entries


def read_entry(webref_id: int) -> Entry:
    entry = read_entries([webref_id]).get(webref_id)
    if entry is None:
        raise UserError(f"There is no webref {webref_id}. Look for it with `weblinks refs list TERM`.")
    return entry


def merged_into(webref_id: int) -> list[int]:
    return [each for (each,) in rows("SELECT id FROM webref WHERE merged_into = ? ORDER BY id", webref_id)]


def write_entries(entries: Collection[Entry], removed: Collection[int] = ()) -> None:
    """`removed` are those whose adding is being undone. Their IDs are still never given out again."""
    if removed:
        _remove(removed)
    _keep_past(entries)
    # Merged into itself for a moment, a webref is outside the unique index of URLs, so the order does not matter.
    write_many(
        """INSERT INTO webref (id, merged_into, url, origin, created_at) VALUES (?1, ?1, ?2, ?3, ?4)
           ON CONFLICT (id) DO UPDATE SET merged_into = id""",
        ((each.id, each.url, each.origin, each.created_at) for each in entries),
    )
    write_many(
        """UPDATE past_check SET url = nullif(coalesce(url, (SELECT url FROM webref WHERE id = ?1)), ?2)
           WHERE webref_id = ?1 AND (SELECT url FROM webref WHERE id = ?1) != ?2""",
        ((each.id, each.url) for each in entries),
    )
    write_many(
        f"UPDATE webref SET {', '.join(f'{name} = ?' for name in _OWN[1:] + _VERDICT)} WHERE id = ?",
        (
            (*(getattr(each, name) for name in _OWN[1:]), *(_NO_VERDICT | each.verdict).values(), each.id)
            for each in entries
        ),
    )
    rows(f"DELETE FROM alias WHERE webref_id IN {LISTED}", as_json(each.id for each in entries))
    write_many(
        "INSERT OR REPLACE INTO alias (url, webref_id, replaced_at) VALUES (?, ?, ?)",
        ((url, each.id, replaced_at) for each in entries for url, replaced_at in each.aliases.items()),
    )
    _follow_urls(entries, removed)


def _keep_past(entries: Collection[Entry]) -> None:
    old = read_entries(each.id for each in entries)
    states = ((each.id, owners_fields(old[each.id]), owners_fields(each)) for each in entries if each.id in old)
    write_many(
        """INSERT INTO past_entry (webref_id, fields) SELECT ?1, ?2
           WHERE NOT EXISTS (SELECT 1 FROM past_entry WHERE webref_id = ?1 AND fields = ?2)""",
        ((webref_id, orjson.dumps(was).decode()) for webref_id, was, now in states if was != now),
    )


def forget_past(entries: Iterable[Entry]) -> None:
    states = ((each.id, orjson.dumps(owners_fields(each)).decode()) for each in entries)
    write_many("DELETE FROM past_entry WHERE webref_id = ? AND fields = ?", states)


def read_past_entries() -> dict[int, list[Entry]]:
    """Returns the earlier states of each webref that has been edited, with only the fields that its owner sets."""
    past: dict[int, list[Entry]] = {}
    for webref_id, stored in rows("SELECT webref_id, fields FROM past_entry"):
        past.setdefault(webref_id, []).append(Entry(webref_id, origin="", created_at="", **orjson.loads(stored)))
    return past


def _remove(ids: Collection[int]) -> None:
    """Removes them with all that refers to them, except the links of pages, which `_follow_urls` hands on."""
    spend_ids(ids)
    rows("PRAGMA defer_foreign_keys = 1")
    references = rows(
        """SELECT m.name, f."from" FROM sqlite_master m, pragma_foreign_key_list(m.name) f
           WHERE f."table" = 'webref' AND m.name NOT IN ('webref', 'target')"""
    )
    for table, column in [*references, ("webref", "id")]:
        rows(f"DELETE FROM {table} WHERE {column} IN {LISTED}", as_json(ids))


def _follow_urls(entries: Collection[Entry], removed: Collection[int]) -> None:
    """A URL may have passed to another webref, and a rescan would not look at the pages that have it again."""
    owners = ids_of(url for each in entries for url in (each.url, *each.aliases))
    targets = rows(
        f"""SELECT id, name, webref_id FROM target
            WHERE webref_id IN (SELECT id FROM webref WHERE url IN {LISTED}) OR webref_id IN {LISTED}""",
        as_json(owners),
        as_json([*(each.id for each in entries), *removed]),
    ).fetchall()
    gone = set(removed)
    if used := [webref_id for _, url, webref_id in targets if webref_id in gone and url not in owners]:
        raise UserError(f"Webref {min(used)} has come into use since, so this cannot be undone.")
    moved = [(owners[url], target) for target, url, webref_id in targets if owners.get(url, webref_id) != webref_id]
    write_many("UPDATE target SET webref_id = ? WHERE id = ?", moved)


def renumber(moves: dict[int, int]) -> None:
    """Checks and pages follow by cascade. The way leads through negative IDs, since two may change places."""
    spend_ids(moves)
    for table, key, which in (("webref", "id", ""), ("source_use", "webref_id", "AND typed")):
        rows(f"UPDATE {table} SET {key} = -{key} WHERE {key} IN {LISTED} {which}", as_json(moves))
        rows(
            f"""UPDATE {table} SET {key} = json_extract(m.value, '$[1]') FROM json_each(?) m
                WHERE {table}.{key} = 0 - json_extract(m.value, '$[0]')""",
            as_json(moves.items()),
        )
    rows("UPDATE sqlite_sequence SET seq = max(seq, (SELECT max(id) FROM webref)) WHERE name = 'webref'")
