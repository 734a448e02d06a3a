"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# A cell that already looks guarded is guarded again, so that `unguarded` can restore every cell exactly.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_STARTS = frozenset("=+-@' \t\r\n")


def guarded(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    columns = [_guarded_column(column) for column in zip(*rows, strict=True)]
    csv.writer(text).writerows(zip(*columns, strict=True))
    return text.getvalue()


def _guarded_column(column: Sequence[object]) -> Sequence[object]:
    """A column repeats itself, so testing its distinct cells is much quicker than testing each."""
    risky = {cell: guarded(cell) for cell in set(column) if isinstance(cell, str) and cell[:1] in _STARTS}
    return [risky.get(cell, cell) if isinstance(cell, str) else cell for cell in column] if risky else column
