"""Checks many webrefs, and hands out their results as they come, unless our own network looks to be down."""

import asyncio
import itertools
import time
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing

from weblinks.core.check import outages
from weblinks.core.check.observations import NOT_CONTACTED, Failure
from weblinks.core.check.verdicts import Issue
from weblinks.core.urls.parts import url_parts
from weblinks.items import CheckResult
from weblinks.net.check.examiner import Examiner
from weblinks.net.check.second_opinion import SecondOpinion
from weblinks.net.timed_work import TICK, TimedWork
from weblinks.net.transport.client import Client
from weblinks.net.transport.following import follow

_WITNESSES = 4
_FEWEST_SILENT = 2  # hosts that answered last time: one alone may have died itself


class CheckRun:
    """Checks the webrefs that were added to it, and hands out the results in batches."""

    def __init__(self, client: Client, examiner: Examiner, second_opinion: SecondOpinion) -> None:
        self.outage: str | None = None  # what showed that the fault is ours
        self.checked = 0
        self._client, self._examiner, self._second_opinion = client, examiner, second_opinion
        # By URL. Webrefs that differ only in their fragment share a request; all but the first are in `_more`.
        self._first: dict[str, tuple[int, str]] = {}
        self._more: dict[str, list[tuple[int, str]]] = {}
        self._hopeful: set[str] = set()
        self._loaded_before: set[str] = set()
        self._hosts: set[str] = set()
        self._watch: outages.OutageWatch[list[CheckResult]] = outages.OutageWatch(())
        self._witnesses: list[str] = []
        self._witnesses_failed = self._was_refused = False
        self._answered: dict[str, str] = {}  # the latest hosts to answer, each with a URL
        self._timed = TimedWork()

    def add(self, webref_id: int, url: str, *, known_to_fail: bool, loaded_before: bool, urgent: bool) -> None:
        """`known_to_fail`: last time it gave no answer of its own, so that the same today is no sign of an outage."""
        address, host = url.partition("#")[0], url_parts(url).host
        self._hosts.add(host)
        if not known_to_fail:
            self._hopeful.add(host)
        if loaded_before:
            self._loaded_before.add(host)
        if address in self._first:
            self._more.setdefault(address, []).append((webref_id, url))
        else:
            self._first[address] = (webref_id, url)
            self._client.scheduler.add(address, urgent=urgent)

    def webref_ids(self) -> Iterator[int]:
        """Yields the first webref of each URL that is yet to be checked."""
        return (webref_id for webref_id, _ in self._first.values())

    def choose_witnesses(self, answered: Iterable[str]) -> None:
        """Keeps a few URLs that loaded last time, which can show whether the network works."""
        by_host = {url_parts(url).host: url.partition("#")[0] for url in answered}
        others = (url for host, url in by_host.items() if host not in self._hosts)
        self._witnesses = list(itertools.islice(others, _WITNESSES))

    def stop(self) -> None:
        self._timed.stop()

    async def results(self, seconds: float, *, try_witnesses: bool) -> AsyncGenerator[list[CheckResult], None]:
        """Yields a batch, perhaps empty, at each tick, for at most that many seconds."""
        has_witnesses = len(self._witnesses) + len(self._loaded_before) >= _FEWEST_SILENT
        self._watch = outages.OutageWatch(self._hopeful, has_witnesses=has_witnesses)
        try:
            async with aclosing(self._timed.ticks(self._work(try_witnesses), seconds)) as ticks:
                async for _ in ticks:
                    yield self._take(everything=False)
        finally:
            await self._examiner.checker.close()
            await self._second_opinion.close()
        if self._timed.was_cut_short:  # there is no time left to ask witnesses
            self.outage = self._outage_among_few() if self._watch.is_small else self._watch.trouble(ended=True)
        yield self._take(everything=not (self.outage or self._watch.lapse()))
        # What was not reached would otherwise stay in memory beside the report.
        for waiting in (self._first, self._more, self._hopeful, self._loaded_before, self._hosts):
            waiting.clear()
        self._client.scheduler.forget()

    def _take(self, *, everything: bool) -> list[CheckResult]:
        return list(itertools.chain.from_iterable(self._watch.take(time.monotonic(), everything=everything)))

    async def _work(self, try_witnesses: bool) -> None:
        # A lone witness may have died itself.
        if try_witnesses and len(self._witnesses) > 1 and not await self._any_answers(self._witnesses):
            self.outage = f"none of {len(self._witnesses)} hosts that answered last time could be reached"
            return
        checking = asyncio.create_task(self._client.scheduler.run(self._check))
        try:
            while not self.outage and not checking.done():
                ended = bool((await asyncio.wait([checking], timeout=TICK))[0])
                self.outage = await self._find_outage(ended)
            if not self.outage:
                checking.result()
                self.outage = await self._find_outage(ended=True)
        finally:
            checking.cancel()
            await asyncio.wait([checking])

    async def _find_outage(self, ended: bool) -> str | None:
        if self._watch.is_small:
            await self._hear_witnesses()
            return self._outage_among_few() if ended else None
        if trouble := self._watch.trouble(ended=ended):
            witnesses = self._witnesses
        elif trouble := self._watch.lapse():
            witnesses = [*self._answered.values(), *self._witnesses]
        else:
            return None
        if not await self._any_answers(witnesses):
            return trouble
        self._watch.clear(time.monotonic())
        return None

    async def _hear_witnesses(self) -> None:
        if self._watch.is_waiting() and not self._witnesses_failed:
            if await self._any_answers(self._witnesses):
                self._watch.clear(time.monotonic())
            else:
                self._witnesses_failed = True

    def _outage_among_few(self) -> str | None:
        """The run's own hosts are witnesses too, if they answered last time."""
        silent = len(self._witnesses) * self._witnesses_failed + len(self._watch.suspects() & self._loaded_before)
        # A refusal shows that packets get somewhere, so it takes one more.
        if not self._watch.is_waiting() or silent < _FEWEST_SILENT + self._was_refused:
            return None
        return f"none of {silent} hosts that answered last time could be reached"

    async def _any_answers(self, urls: list[str]) -> bool:
        asking = [asyncio.create_task(follow(self._client, url)) for url in urls]
        try:
            signs = []
            for each in asyncio.as_completed(asking):
                signs.append(outages.symptom(await each))
                # Two that lead to different places cannot both have met a portal.
                if signs[-1] is None or len(set(signs) - {outages.DOWN}) > 1:
                    return True
            return False
        finally:
            for task in asking:
                task.cancel()

    async def _check(self, url: str) -> None:
        webrefs = [self._first.pop(url), *self._more.pop(url, ())]
        seen, probes, results = await self._examiner.examine(url, webrefs)
        issue = results[0].verdict.issue
        results = [await self._second_opinion.of(each, seen) for each in results]
        self.checked += len(results)
        if not seen.chain and seen.reply.failure in (*NOT_CONTACTED, Failure.INVALID, Failure.IGNORED):
            self._watch.add_unasked(results)
            return
        host = url_parts(url).host
        replaced = host in self._loaded_before and issue in (Issue.SOFT_404, Issue.BLOCKED)
        sign = outages.symptom(seen, probes if replaced else None)
        self._was_refused |= seen.reply.failure is Failure.REFUSED
        self._watch.add(host, sign, results, time.monotonic())
        if sign is None and seen.reply.status:
            self._answered[host] = url
            if len(self._answered) > _WITNESSES:
                del self._answered[next(iter(self._answered))]
