"""Problems as entries: one for each thing that is wrong, with the places that have it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from weblinks.core.passwords import without_password
from weblinks.core.resources import Kind, Problem
from weblinks.core.text import counted
from weblinks.core.urls import decoded_path
from weblinks.exporters.cross_references.rows import Rows, badge, folding_entry, tagged
from weblinks.exporters.paging import Entry
from weblinks.store.backlinks import PLACE


def problem_entries(problems: Iterable[Problem], rows: Rows, up: str, root: Path | None) -> Iterator[Entry]:
    groups = defaultdict(list)
    for problem in problems:
        groups[problem.kind, _subject(problem)].append(problem)
    for (kind, subject), found in sorted(groups.items()):
        places = sorted(rows.numbers[each.page] * PLACE + each.line for each in found if each.line)
        whole_files = sorted({each.page for each in found if not each.line})
        listed = rows.of_places(places, up)[0] + rows.of_paths(whole_files, up)
        head = f"{badge(kind.replace('_', ' '), 'bad')} {tagged('code', _unplaced(subject, root))}"
        head += tagged("small", _unplaced(_advice(found[0]), root))
        yield folding_entry(head, counted(len(found), "place"), listed, "Problems")


def _advice(problem: Problem) -> str:
    return ": ".join(filter(None, (problem.detail, problem.suggestion)))


def _subject(problem: Problem) -> str:
    if problem.kind in (Kind.MISSING_FRAGMENT, Kind.DUPLICATE_FRAGMENT):
        return f"{problem.target or problem.page}#{problem.fragment}"
    if problem.kind == Kind.NO_WAY_BACK:
        return ""
    if problem.kind in (Kind.MISSING_FILE, Kind.ISLAND) and problem.target:
        return problem.target
    return problem.href or problem.page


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
