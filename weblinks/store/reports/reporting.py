"""What the tester pages ask of the store."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from sys import intern
from typing import NamedTuple

import orjson

from weblinks.store.connection import LISTED, as_json, columns, rows
from weblinks.store.register.webrefs import Use


class WebrefSummary(NamedTuple):
    """As much of a webref as it takes to count and sort it."""

    id: int
    url: str
    state: str
    issue: str
    quiet: int  # defunct or accepted
    merged_into: int | None
    links: int  # with those of the webrefs merged into it, as is the next
    tokens: int

    @property
    def in_use(self) -> bool:
        return bool(self.links or self.tokens)


class PastRun(NamedTuple):
    finished_at: str
    counts: Counter[str]  # of the webrefs in use, by state


def summaries(ids: Iterable[int] | None = None) -> dict[int, WebrefSummary]:
    """Summarises all webrefs, or the given ones and those merged into them."""
    if ids is None:
        return _summaries("1")
    return _summaries(f"id IN {LISTED} OR merged_into IN {LISTED}", *[as_json(ids)] * 2)


def summaries_with_issues() -> dict[int, WebrefSummary]:
    return _summaries("state != 'ok' OR issue != ''")


def _summaries(condition: str, *parameters: str) -> dict[int, WebrefSummary]:
    selected = "id, url, state, issue, defunct OR accepted, merged_into, uses, source_uses"
    found = rows(f"SELECT {selected} FROM webrefs WHERE {condition} ORDER BY id", *parameters)
    return with_merged_uses(
        WebrefSummary(n, url, intern(state), intern(issue), *rest) for n, url, state, issue, *rest in found
    )


def with_merged_uses(each_alone: Iterable[WebrefSummary]) -> dict[int, WebrefSummary]:
    found = {each.id: each for each in each_alone}
    for merged in [each for each in found.values() if each.merged_into]:
        if end := found.get(merged.merged_into or 0):
            found[end.id] = end._replace(links=end.links + merged.links, tokens=end.tokens + merged.tokens)
    return found


def merges() -> dict[int, list[int]]:
    """Maps each webref that others are merged into to those others."""
    query = "SELECT merged_into, json_group_array(id) FROM webref WHERE merged_into IS NOT NULL GROUP BY 1"
    return {webref_id: orjson.loads(merged) for webref_id, merged in rows(query)}


def links_by_page() -> Iterator[tuple[str, str, list[tuple[int, int, str]]]]:
    """Yields each page's path and title, in path order, with the webref, line and text of each of its Web links."""
    # Joining each link to its target in SQL takes three times as long.
    webref_of, links = dict(rows("SELECT id, webref_id FROM target WHERE webref_id IS NOT NULL")), defaultdict(list)
    for page, target, line, text in rows("SELECT page_id, target_id, line, text FROM web_link"):
        links[page].append((webref_of[target], line, text))
    for page, path, title in rows("SELECT id, path, title FROM page WHERE web_count ORDER BY path"):
        yield path, title, links.pop(page, [])


def some_uses(ids: Iterable[int], limit: int, offset: int) -> list[Use]:
    """They are taken before they are sorted, which keeps it quick for a URL that is on every page."""
    taken = f"SELECT {', '.join(Use._fields)} FROM web_links WHERE webref_id IN {LISTED} LIMIT ? OFFSET ?"
    return list(map(Use._make, rows(f"SELECT * FROM ({taken}) ORDER BY page, line", as_json(ids), limit, offset)))


def count_links_from(pages: Iterable[str]) -> dict[int, int]:
    return dict(rows(f"SELECT webref_id, count(*) FROM web_links WHERE page IN {LISTED} GROUP BY 1", as_json(pages)))


def worst_pages(ids: Iterable[int], limit: int) -> list[tuple[str, list[int]]]:
    """Returns the pages that link to the most of those webrefs, each with the ones that it links to."""
    query = f"""SELECT p.path, worst.ids FROM page p JOIN (
                    SELECT l.page_id, json_group_array(DISTINCT coalesce(w.merged_into, w.id)) AS ids
                    FROM webref w CROSS JOIN target t ON t.webref_id = w.id CROSS JOIN web_link l ON l.target_id = t.id
                    WHERE coalesce(w.merged_into, w.id) IN {LISTED}
                    GROUP BY 1 ORDER BY json_array_length(ids) DESC, 1 LIMIT ?) worst ON p.id = worst.page_id
                ORDER BY json_array_length(ids) DESC, 1"""
    return [(path, sorted(orjson.loads(found))) for path, found in rows(query, as_json(ids), limit)]


def title_of(page: str) -> str:
    found = rows("SELECT title FROM page WHERE path = ?", page).fetchone()
    return str(found[0]) if found else ""


def titles() -> Iterator[tuple[int, str, str]]:
    """Yields the ID, path and title of each page that has a title and a Web link."""
    return rows("SELECT id, path, title FROM page WHERE web_count AND title != ''")


def webrefs_of_pages(pages: Collection[int]) -> dict[int, set[int]]:
    """Maps each page to the webrefs that it uses, and to those that they are merged into."""
    if not pages:
        return {}
    query = "SELECT t.id, w.id, coalesce(w.merged_into, w.id) FROM webref w CROSS JOIN target t ON t.webref_id = w.id"
    webrefs_of, used = {target: ids for target, *ids in rows(query)}, defaultdict[int, set[int]](set)
    links = columns(("page_id", "target_id"), f"web_link WHERE +page_id IN {LISTED}", as_json(pages))  # no index
    for page, target in zip(*links, strict=True):
        used[page].update(webrefs_of[target])
    return used


def searched_columns() -> Iterator[tuple[int, str, str, str, str, str]]:
    """Yields each webref's ID, URL, state and issue, its other rulings in words, and its owner's text and note."""
    return rows(
        """SELECT id, url, state, issue,
                  CASE WHEN defunct THEN 'defunct ' ELSE '' END || CASE WHEN accepted THEN 'accepted' ELSE '' END,
                  coalesce(display_text || ' ', '') || coalesce(note, '')
           FROM webrefs ORDER BY id"""
    )


def aliases() -> dict[int, list[str]]:
    found = rows("SELECT webref_id, json_group_array(url) FROM alias GROUP BY 1")
    return {webref_id: orjson.loads(urls) for webref_id, urls in found}


def urls_that_load(containing: str) -> list[str]:
    return [url for (url,) in rows("SELECT url FROM webrefs WHERE instr(url, ?) AND state = 'ok'", containing)]


def past_checks() -> list[PastRun]:
    """Returns the last check of each day. A recheck of a few links is none, and nor is a run that checked nothing."""
    query = """SELECT finished_at, counts FROM run WHERE id IN (
                   SELECT max(id) FROM run WHERE kind IN ('check', 'check of new links') AND counts IS NOT NULL
                   AND EXISTS (SELECT 1 FROM past_check WHERE run_id = run.id) GROUP BY date(finished_at))
               ORDER BY finished_at"""
    return [PastRun(finished_at, Counter(orjson.loads(counts))) for finished_at, counts in rows(query)]


def moved_since(ids: Iterable[int]) -> dict[int, str | None]:
    """Returns when the unbroken row of checks began that gave each its present issue."""
    query = f"""SELECT w.id, (SELECT min(checked_at) FROM past_check WHERE webref_id = w.id AND id > (
                                  SELECT coalesce(max(id), 0) FROM past_check
                                  WHERE webref_id = w.id AND (issue != w.issue OR url IS NOT NULL)))
                FROM webref w WHERE w.id IN {LISTED}"""
    return dict(rows(query, as_json(ids)))


def last_checked() -> str | None:
    """Returns when the latest result of any check was stored."""
    found = rows("SELECT checked_at FROM past_check ORDER BY id DESC LIMIT 1").fetchone()
    return found[0] if found else None
