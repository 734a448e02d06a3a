"""Keys that name the sources."""

import codecs
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

# Python's codecs of these names would add a byte order mark to every piece that is written.
_WITHOUT_MARK = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}


def _codec(text: str) -> str:
    try:
        "a".encode(text)
    except (LookupError, ValueError):
        raise ValueError("an encoding such as windows-1252") from None
    name = codecs.lookup(text).name
    return _WITHOUT_MARK.get(name, name)


Encoding = Annotated[str, _codec]


@dataclass(frozen=True)
class TableKeys:
    """Text columns of a SQLite table or, without `table`, of a CSV file."""

    file: Path
    key: str
    columns: tuple[str, ...]
    table: str | None = None
    page: str | None = None
    encoding: Encoding | None = None


@dataclass(frozen=True)
class SourceKeys:
    sources: tuple[Path, ...] = ()
    source_tables: tuple[TableKeys, ...] = ()
    source_encoding: Encoding = "utf-8"
