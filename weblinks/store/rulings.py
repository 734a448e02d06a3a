"""What a person decides about a webref."""

from datetime import datetime

from weblinks.core import clock
from weblinks.core.verdicts import Issue
from weblinks.store.connection import rows
from weblinks.store.webrefs import WebrefRow, read_webrefs


def overdue_manual_checks(now: datetime) -> list[WebrefRow]:
    """The webrefs whose Manual Check OK is older than 3 months, the oldest first."""
    found = rows(
        """SELECT id FROM webref WHERE ruling = ? AND merged_into IS NULL AND defunct_at IS NULL
                                   AND datetime(ruled_at, '+3 months') < ?""",
        Issue.MANUAL_OK,
        clock.stamp(now),
    )
    return sorted(read_webrefs(number for (number,) in found), key=lambda webref: webref.ruled_at or "")
