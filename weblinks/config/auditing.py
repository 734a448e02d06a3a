"""Keys that say which problems matter."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AuditKeys:
    pass
