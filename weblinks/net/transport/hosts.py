"""All that a run knows of one host: its pace, its back-off and whether it is worth asking."""

import email.utils
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from weblinks.config.checking import CheckKeys, HostKeys
from weblinks.core import clock
from weblinks.core.check.observations import DEAD_HOST, NOT_CONTACTED, UNREACHED, Failure, Reply
from weblinks.core.check.site_rules import INTERVALS

_UNNAMED = HostKeys()
_URLS_PER_CONNECTION = 5  # a TLS handshake costs about as much as that many requests
_MOST_URLS_PER_CONNECTION = 100
_SLOW = 1.0  # seconds without an answer, after which another connection is worth its cost
_STRIKES, _STRIKES_AFTER_ANSWER = 4, 12
_REFUSAL_GRACE = 3.0  # seconds that a restarting server may refuse connections
_MOST_BACK_OFFS = 7
_RECOVERY = 10  # good answers for each step back to full pace


@dataclass(slots=True)
class Health:
    """Tracks one scheme and port of a host, which may be dead on one and well on another."""

    answered: bool = False
    strikes: int = 0
    first_strike: float = 0.0
    given_up: Failure | None = None

    def note(self, failure: Failure | None, now: float) -> Failure | None:
        """Counts a request's outcome, and gives the failure as it should be reported."""
        if failure is None:
            self.answered, self.strikes, self.given_up = True, 0, None
        elif failure in NOT_CONTACTED:
            self.given_up = failure
        if failure not in UNREACHED:
            return failure
        if failure in DEAD_HOST and self.answered:  # more likely a firewall that has had enough of us
            failure = Failure.WITHDRAWN
        self.first_strike = self.first_strike if self.strikes else now
        self.strikes += 1
        if self.strikes >= (_STRIKES_AFTER_ANSWER if self.answered else _STRIKES):
            if failure is Failure.TIMEOUT:
                self.given_up = Failure.SILENT
            elif now - self.first_strike > _REFUSAL_GRACE:
                self.given_up = failure
        return failure


class Host:
    """Holds one host's pace, back-off and health for a run."""

    __slots__ = (
        *("_back_offs", "_good_run", "_health", "_last_start", "_least_interval", "_most_connections", "_slowed_at"),
        *("answers", "busy", "closed", "connections", "interval", "keys", "paused_until", "queued", "takes_head"),
    )

    def __init__(self, name: str, config: CheckKeys) -> None:
        self.keys = keys = config.hosts.get(name, _UNNAMED)
        self.connections = self._most_connections = keys.connections or config.host_connections
        usual = max(config.host_interval, INTERVALS.get(name, 0))
        self.interval = self._least_interval = usual if keys.interval is None else keys.interval
        self.busy = self.queued = self.answers = self._back_offs = self._good_run = 0
        self.paused_until = self._last_start = self._slowed_at = float("-inf")
        self.closed: Failure | None = None  # why it is not asked any more
        self.takes_head = True
        self._health: dict[str, Health] = {}

    def health(self, origin: str) -> Health:
        return self._health.get(origin) or self._health.setdefault(origin, Health())

    def hopeless(self, origin: str) -> Failure | None:
        return self.closed or self.health(origin).given_up

    def next_start(self, rounds: int) -> float:
        """Returns the earliest time for another request, given a free connection.

        The whole run needs at least `rounds` more requests on each connection. A host that will be done well before
        then gains nothing from a further one.
        """
        worth = min(max(rounds // 2, _URLS_PER_CONNECTION), _MOST_URLS_PER_CONNECTION)
        frugal = self.busy > (self.queued + self.busy) // worth
        return max(self.paused_until, self._last_start + max(self.interval, _SLOW if frugal else 0))

    def start(self, moment: float) -> None:
        self.busy += 1
        self._last_start = moment

    def reconsider(self, origin: str) -> bool:
        """Asks it again after giving it up, unless it told us to stay away. Tells whether we may."""
        if self.closed is Failure.THROTTLED or (self.closed and self._back_offs < _MOST_BACK_OFFS):
            return False
        self.closed, self._back_offs = None, 0
        self._health[origin] = Health(answered=self.health(origin).answered)
        return True

    def slow_to(self, interval: float) -> bool:
        """Leaves at least so long between requests from now on. Tells whether that is slower than we were."""
        slower = interval > self._least_interval
        self._least_interval, self.interval = max(self._least_interval, interval), max(self.interval, interval)
        return slower

    def accepted(self) -> None:
        """It answered without complaint: win back a little of the pace."""
        self.answers += 1
        self._back_offs = 0
        self._good_run += 1
        if self._good_run % _RECOVERY == 0:
            self.connections = min(self.connections + 1, self._most_connections)
            self.interval = max(self.interval * 0.8, self._least_interval)

    def back_off(self, reply: Reply, began: float, now: float, longest_wait: float) -> None:
        """It answered 429 or 503 to a request that began then."""
        throttled = reply.status == 429
        wait = _retry_after(reply)
        if began >= self._slowed_at:  # requests that were on their way together count once
            self._slowed_at, self._good_run = now, 0
            self._back_offs += 1
            self.connections = max(min(self.connections, self.busy) // 2, 1)
            if throttled:
                self.interval = max(min(self.interval * 2, 2), 0.1, self._least_interval)
        if wait is None:
            wait = min(2.0**self._back_offs / 2, 16) if throttled else min(2.0**self._back_offs / 4, 4)
            wait = min(wait, longest_wait)
        if wait > longest_wait or self._back_offs >= _MOST_BACK_OFFS:
            self.closed = Failure.THROTTLED if throttled else Failure.UNAVAILABLE
        else:
            self.paused_until = max(self.paused_until, now + wait)


def _retry_after(reply: Reply) -> float | None:
    value = reply.headers.get("retry-after", "").strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return float(value)
    if until := _date(value):
        # By the server's own clock, which may differ from ours.
        return max((until - (_date(reply.headers.get("date", "")) or clock.now())).total_seconds(), 0)
    return None


def _date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = email.utils.parsedate_to_datetime(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
