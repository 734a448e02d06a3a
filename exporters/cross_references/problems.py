"""Problems as entries: one for each thing that is wrong, with the places that have it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

from weblinks.core.findings import KINDS, Finding, Severity
from weblinks.core.passwords import without_password
from weblinks.core.resources import Problem
from weblinks.core.text import counted
from weblinks.core.urls import decoded_path
from weblinks.exporters.cross_references.rows import Rows, badge, folding_entry, tagged
from weblinks.exporters.paging import Entry
from weblinks.store.backlinks import PLACE


def problem_entries(findings: Iterable[Finding], rows: Rows, up: str, root: Path | None) -> Iterator[Entry]:
    for severity, kind, subject, found in findings:
        places = sorted([rows.numbers[each.page] * PLACE + each.line for each in found if each.line])
        listed = rows.of_places(places, up)[0] + rows.of_paths([each.page for each in found if not each.line], up)
        head = badge(KINDS[kind].title, "bad" if severity is Severity.ERROR else "doubt")
        head += f" {tagged('code', _unplaced(subject, root))}{tagged('small', _unplaced(_advice(found[0]), root))}"
        yield folding_entry(head, counted(len(found), "place"), listed, "Problems")


def _advice(problem: Problem) -> str:
    return ": ".join(filter(None, (problem.detail, problem.suggestion)))


@lru_cache(maxsize=4096)  # one missing file may be a problem of every page
def _unplaced(text: str, root: Path | None) -> str:
    """Without the root's place on the disk, which a `file:` link gives away."""
    if root is None:
        return text
    hidden, count = _place_of(root).subn("…", decoded_path(without_password(text)))
    return hidden if count else text


@cache
def _place_of(root: Path) -> re.Pattern[str]:
    """A link that starts with it asks for a path without the first slash. One name alone may be any folder's."""
    start = r"(?<!\w)" if root.drive else r"(?<![\w.-])/" + "?" * (len(root.parts) > 2)
    names = map(re.escape, root.as_posix().strip("/").split("/"))
    return re.compile(start + r"[/\\]+".join(names) + r"(?![\w.-])", re.IGNORECASE)
