"""Keys for the cross references."""

from dataclasses import dataclass
from typing import Annotated

from weblinks.core.errors import unknown

SECTIONS = ("statistics", "errors", "unreferenced", "html", "non-html", "external")


def _section(text: str) -> str:
    name = text.lower().replace("_", "-")
    if name not in SECTIONS:
        raise unknown("section", text, SECTIONS)
    return name


@dataclass(frozen=True)
class CrossReferenceKeys:
    xref_files: tuple[str, ...] = ()
    xref_sections: tuple[Annotated[str, _section], ...] = SECTIONS
    xref_readers: bool = False
    world_readable: bool | None = None
