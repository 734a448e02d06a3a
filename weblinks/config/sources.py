"""Keys that name the sources."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SourceKeys:
    pass
