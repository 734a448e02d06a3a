"""All that is known of one webref."""

from typing import NamedTuple

from weblinks.core.entries import Entry
from weblinks.store.connection import rows
from weblinks.store.entries import merged_into, read_entry
from weblinks.store.webrefs import LISTED, Use, WebrefRow, as_json, read_uses, read_webrefs


class Check(NamedTuple):
    checked_at: str
    url: str  # as it was then
    state: str
    issue: str
    detail: str | None
    status: int | None
    returned_url: str | None
    seconds: float | None


class Token(NamedTuple):
    webref_id: int
    source: str
    key: str | None
    line: int
    page: str | None


class Dossier(NamedTuple):
    webref: WebrefRow
    entry: Entry
    decodes_to: str
    merged_from: list[int]
    history: list[Check]  # the latest first
    pages: list[Use]  # with those of `merged_from`
    sources: list[Token]  # likewise


def read_dossier(number: int) -> Dossier:
    entry, merged_from = read_entry(number), merged_into(number)
    return Dossier(
        next(read_webrefs([number])),
        entry,
        read_entry(entry.living_id).url,
        merged_from,
        read_history(number, entry.url),
        list(read_uses([number, *merged_from])),
        read_tokens([number, *merged_from]),
    )


def read_history(number: int, url: str) -> list[Check]:
    """The latest first. `url` is the one that it has now."""
    query = """SELECT checked_at, coalesce(url, ?), state, issue, detail, status, returned_url, seconds
               FROM past_check WHERE webref_id = ? ORDER BY id DESC"""
    return list(map(Check._make, rows(query, url, number)))


def read_tokens(ids: list[int], limit: int = -1, offset: int = 0) -> list[Token]:
    query = f"""SELECT {", ".join(Token._fields)} FROM source_use
                WHERE webref_id IN {LISTED} ORDER BY webref_id, source, id LIMIT ? OFFSET ?"""
    return list(map(Token._make, rows(query, as_json(ids), limit, offset)))
