"""Problems as entries: one for each thing that is wrong, with the places that have it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from weblinks.core.resources import Kind, Problem
from weblinks.core.text import counted
from weblinks.core.urls import decoded_path
from weblinks.exporters.cross_references.rows import Rows, entry
from weblinks.exporters.paging import Entry
from weblinks.exporters.templating import macros
from weblinks.store.backlinks import PLACE

# An entry with more rows than this starts folded.
FEW = 5


def problem_entries(problems: Iterable[Problem], rows: Rows, up: str, root: Path | None) -> Iterator[Entry]:
    groups = defaultdict(list)
    for problem in problems:
        groups[problem.kind, _subject(problem)].append(problem)
    for (kind, subject), found in sorted(groups.items()):
        places = sorted(rows.numbers[each.page] * PLACE + each.line for each in found if each.line)
        lines = rows.of_places(places, up)[0] + rows.of_paths(
            sorted({each.page for each in found if not each.line}), up
        )
        first = found[0]
        advice = " ".join(
            filter(None, (first.suggestion and f"Try {first.suggestion}", first.detail and f"({first.detail})"))
        )
        head = macros("cross_references/parts.html").problem_head(
            kind, _unplaced(subject, root), _unplaced(advice, root), counted(len(found), "place"), len(lines) <= FEW
        )
        yield entry(head, lines, "Problems")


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
    if root is None or root == root.parent:
        return text
    place = r"[/\\]+".join(map(re.escape, root.as_posix().strip("/").split("/")))
    hidden, count = re.subn(rf"(?<![\w.-]){place}(?![\w.-])", "…", decoded_path(text), flags=re.IGNORECASE)
    return hidden if count else text
