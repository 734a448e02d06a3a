"""Keys for the cross references."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CrossReferenceKeys:
    pass
