"""Gives a request its turn only when its class and its host both have room, so that a slow host holds up no other.

A queued URL is just a string. Its job becomes a task only when its first request can go.
"""

import asyncio
import heapq
import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from weblinks.config.checking import CheckKeys
from weblinks.core.urls.link_classes import LinkClass, link_class, static_extensions
from weblinks.core.urls.parts import url_parts
from weblinks.net.transport.hosts import Host

Job = Callable[[str], Coroutine[Any, Any, None]]

# A host may take its place in the class this early, so that the wait for a place does not add to its interval.
_LEAD = 0.02
_MOST_JOBS = 20_000  # they pile up when many links redirect to one slow host


@dataclass(slots=True, eq=False)
class _Lane:
    """The requests of one class to one host."""

    host: Host
    link_class: LinkClass
    limit: int
    siblings: list["_Lane"]
    arrival: int  # of its host. Among equals, one is finished before the next is begun, while its connection lasts.
    backlog: deque[str] = field(default_factory=deque)  # URLs whose job has not begun
    waiting: list[asyncio.Future["Turn"]] = field(default_factory=list)  # running jobs, which go first
    size: int = 0
    urgent: int = 0  # how many at the head of the backlog go before other hosts
    busy: int = 0
    listed: bool = False
    due: float = math.inf  # when a timer will offer it again


@dataclass(slots=True)
class Turn:
    """A turn permits one request. Give it back with `with`."""

    scheduler: "Scheduler"
    lane: _Lane
    start: float

    def __enter__(self) -> Host:
        return self.lane.host

    def __exit__(self, *_: object) -> None:
        self.scheduler.release(self)


class Scheduler:
    """Queues URLs by host and class, and grants each request its turn."""

    def __init__(self, config: CheckKeys) -> None:
        self._config = config
        self.static = static_extensions(config.static_extensions)
        self._room = {each: getattr(config, f"{each.name.lower()}_connections") for each in LinkClass}
        self._lanes: dict[str, list[_Lane]] = {}
        self._ready: dict[LinkClass, list[tuple[bool, int, int, int, _Lane]]] = {each: [] for each in LinkClass}
        self._order = itertools.count()
        self._job: Job | None = None
        self._tasks: dict[asyncio.Task[Any] | None, Turn | None] = {}  # each with its first turn, until it takes it
        self._stalled: set[_Lane] = set()
        self._unfinished = 0
        self._dispatch_due = False
        self._done: asyncio.Future[None] | None = None

    def class_of(self, url: str) -> LinkClass:
        kind = link_class(url, self.static) if self._config.link_classes else LinkClass.PAGE
        return max(kind, LinkClass.STATIC) if self._config.restricted_as_static else kind

    def host_of(self, url: str) -> Host:
        return self._lane(url).host

    def add(self, url: str, *, urgent: bool = False) -> None:
        """Queues a URL for the job, before or during `run`. Add the urgent ones first."""
        lane = self._lane(url)
        lane.backlog.append(url)
        lane.urgent += urgent
        lane.size += 1
        lane.host.queued += 1
        self._unfinished += 1
        if self._job:
            self._offer(lane)

    async def run(self, job: Job) -> None:
        """Calls `job` for each queued URL, until none is left. Its first error ends all, as does cancelling this."""
        self._job, self._done = job, asyncio.get_running_loop().create_future()
        try:
            for lanes in self._lanes.values():
                for lane in lanes:
                    self._offer(lane)
            if self._unfinished:
                await self._done
        finally:
            self._job = None
            tasks = [task for task in self._tasks if task and task.cancel()]
            await asyncio.gather(*tasks, return_exceptions=True)

    def forget(self) -> None:
        """Drops all hosts and their queues, after the last request."""
        for lanes in self._lanes.values():
            lanes.clear()  # each refers back to this list
        self._lanes, self._stalled, self._ready = {}, set(), {each: [] for each in LinkClass}

    async def turn(self, url: str) -> Turn:
        """Waits until a request for `url` may be sent. Any task may ask, in a job or not."""
        lane, turn = self._lane(url), self._first_turn(asyncio.current_task())
        if turn and turn.lane is not lane:
            self.release(turn)
            turn = None
        while True:
            turn = turn or await self._wait_in(lane)
            try:
                if (early := turn.start - time.monotonic()) > 0:
                    await asyncio.sleep(early)
            except asyncio.CancelledError:
                self.release(turn)
                raise
            if lane.host.closed or lane.host.paused_until <= max(turn.start, time.monotonic()):
                return turn
            self.release(turn)  # it was told to pause meanwhile
            turn = None

    def release(self, turn: Turn) -> None:
        lane = turn.lane
        lane.busy -= 1
        lane.host.busy -= 1
        self._room[lane.link_class] += 1
        for each in lane.siblings:
            self._offer(each)
        self._wake()

    async def _wait_in(self, lane: _Lane) -> Turn:
        waiter: asyncio.Future[Turn] = asyncio.get_running_loop().create_future()
        lane.waiting.append(waiter)
        lane.host.queued += 1
        self._offer(lane)
        try:
            return await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled():
                self.release(waiter.result())
            raise

    def _lane(self, url: str) -> _Lane:
        name, kind = url_parts(url).host, self.class_of(url)
        lanes = self._lanes.setdefault(name, [])
        for lane in lanes:
            if lane.link_class is kind:
                return lane
        host = lanes[0].host if lanes else Host(name, self._config)
        usual = 1 if kind is LinkClass.FTP else host.keys.connections or self._config.host_connections
        limit = getattr(host.keys, f"{kind.name.lower()}_connections") or usual
        lanes.append(_Lane(host, kind, limit, lanes, lanes[0].arrival if lanes else len(self._lanes)))
        return lanes[-1]

    def _first_turn(self, task: asyncio.Task[Any] | None) -> Turn | None:
        if turn := self._tasks.get(task):
            self._tasks[task] = None
        return turn

    def _offer(self, lane: _Lane) -> None:
        """Lists a lane that could send now. The busiest host sets the length of a run, so it comes first."""
        if not lane.listed and self._can_start(lane) is not None:
            lane.listed = True
            size = max(sum(each.size for each in lane.siblings), lane.host.queued)
            rank = (not (lane.urgent or lane.waiting), -size, lane.arrival, next(self._order), lane)
            heapq.heappush(self._ready[lane.link_class], rank)
            self._wake()

    def _can_start(self, lane: _Lane) -> float | None:
        """Returns when the lane's next request may start, if that is about now. If later, it is offered again then."""
        host = lane.host
        if not (lane.waiting or (lane.backlog and self._job)):
            return None
        if host.busy >= host.connections or lane.busy >= lane.limit:
            return None
        if not lane.waiting and len(self._tasks) >= _MOST_JOBS:
            self._stalled.add(lane)
            return None
        if _waits_for_pages(lane):
            return None
        now = time.monotonic()
        # What will not be sent needs no pacing.
        if host.closed or (not lane.waiting and host.hopeless(url_parts(lane.backlog[0]).origin)):
            return now
        start = host.next_start(self._unfinished // self._config.page_connections)
        if (wait := start - now - min(_LEAD, host.interval / 2)) > 0.001:
            if now + wait < lane.due:  # a timer that comes too early does no harm, and is cheaper than a new one
                lane.due = now + wait
                asyncio.get_running_loop().call_later(wait, self._offer_when_due, lane, lane.due)
            return None
        return max(start, now)

    def _offer_when_due(self, lane: _Lane, due: float) -> None:
        if lane.due == due:
            lane.due = math.inf
            self._offer(lane)

    def _wake(self) -> None:
        if not self._dispatch_due:
            self._dispatch_due = True
            asyncio.get_running_loop().call_soon(self._dispatch)

    def _dispatch(self) -> None:
        while heaps := [heap for kind, heap in self._ready.items() if heap and self._room[kind]]:
            lane = heapq.heappop(min(heaps, key=lambda heap: heap[0]))[-1]
            lane.listed = False
            if (start := self._can_start(lane)) is not None:
                self._grant(lane, start)
            for each in lane.siblings:  # its files may have waited for it
                self._offer(each)
        self._dispatch_due = False

    def _grant(self, lane: _Lane, start: float) -> None:
        lane.host.queued -= 1
        waiter = lane.waiting.pop(0) if lane.waiting else None
        if waiter and waiter.cancelled():
            return
        lane.host.start(start)
        lane.busy += 1
        self._room[lane.link_class] -= 1
        turn = Turn(self, lane, start)
        if waiter:
            waiter.set_result(turn)
        else:
            assert self._job
            lane.urgent -= lane.urgent > 0
            task = asyncio.create_task(self._job(lane.backlog.popleft()))
            self._tasks[task] = turn
            task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        if unused := self._tasks.pop(task):
            self.release(unused)
        self._unfinished -= 1
        if len(self._tasks) < _MOST_JOBS // 2:
            while self._stalled:
                self._offer(self._stalled.pop())
        error = None if task.cancelled() else task.exception()
        if self._done and not self._done.done():
            if error:
                self._done.set_exception(error)
            elif not self._unfinished:
                self._done.set_result(None)


def _waits_for_pages(lane: _Lane) -> bool:
    """A host's pages go before its files, which have more room and would run ahead, on a connection of their own."""
    if lane.link_class is not LinkClass.STATIC or lane.waiting or lane.urgent:
        return False
    return any(each.listed and each.link_class is LinkClass.PAGE for each in lane.siblings)
