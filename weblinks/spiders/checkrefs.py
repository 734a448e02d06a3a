"""`scrapy crawl checkrefs`: checks the webrefs."""

import dataclasses
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from scrapy import Request
from scrapy.http import Response

from weblinks.core import clock
from weblinks.core.judging import Failure, Observation, judge
from weblinks.core.link_classes import link_class, static_extensions
from weblinks.core.text import counted
from weblinks.core.urls import resolve
from weblinks.items import CheckBatch, CheckResult
from weblinks.net.http import failure_of
from weblinks.spiders.base import WeblinksSpider
from weblinks.store import checks, webrefs
from weblinks.store.connection import open_store
from weblinks.store.runs import exclusive_run

_MAX_HOPS = 20


class CheckrefsSpider(WeblinksSpider):
    name = "checkrefs"
    activity = "Checking links"
    feed_columns = webrefs.WebrefRow._fields
    custom_settings: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "SCHEDULER": "weblinks.net.scheduler.PoliteScheduler",
        "DOWNLOAD_HANDLERS": dict.fromkeys(("http", "https"), "weblinks.net.http.HttpHandler"),
        # The scheduler alone sets the pace.
        "CONCURRENT_REQUESTS": 100_000,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 100_000,
    }

    @dataclass(frozen=True)
    class Arguments:
        mode: Literal["full", "new", "timeouts"] = "full"

    def open(self, held: ExitStack) -> None:
        held.enter_context(open_store(self.config.db))
        self.run_id = held.enter_context(exclusive_run("check"))
        self._selected = checks.select(self.arguments.mode, clock.now())
        self._static = static_extensions(self.config.static_extensions)
        self._timeout = self.config.timeout * (2 if self.arguments.mode == "timeouts" else 1)
        self._done = 0

    async def start(self) -> AsyncIterator[Request]:
        for webref in self._selected:
            yield self._request(webref, Observation(webref[1].partition("#")[0]), time.monotonic())

    def _request(self, webref: tuple[int, str], seen: Observation, began: float) -> Request:
        url = seen.chain[-1][1] if seen.chain else seen.url
        meta = {"link_class": link_class(url, self._static), "download_timeout": self._timeout, "verbatim_url": True}
        state = {"webref": webref, "seen": seen, "began": began}
        return Request(url, self._answered, errback=self._failed, meta=meta, cb_kwargs=state)

    def _answered(
        self, response: Response, webref: tuple[int, str], seen: Observation, began: float
    ) -> Iterator[Request | CheckBatch]:
        location = response.headers.get("Location") if response.status in (301, 302, 303, 307, 308) else None
        target = location and resolve(location.decode(errors="replace"), response.url)
        if not target:
            yield self._result(webref, dataclasses.replace(seen, status=response.status), began)
        elif len(seen.chain) == _MAX_HOPS:
            yield self._result(webref, dataclasses.replace(seen, failure=Failure.LOOP), began)
        else:
            hop = (response.status, target.partition("#")[0])
            yield self._request(webref, dataclasses.replace(seen, chain=(*seen.chain, hop)), began)

    def _failed(self, failure: Any) -> Iterator[CheckBatch]:
        webref, seen, began = failure.request.cb_kwargs.values()
        yield self._result(webref, dataclasses.replace(seen, failure=failure_of(failure.value)), began)

    def _result(self, webref: tuple[int, str], seen: Observation, began: float) -> CheckBatch:
        self._done += 1
        self.progress(self._done, len(self._selected))
        seconds = round(time.monotonic() - began, 3)
        return CheckBatch([CheckResult(*webref, judge(seen, self._static), seconds, 1, clock.stamp(clock.now()))])

    @property
    def not_reached(self) -> int:
        """How many selected webrefs have no result."""
        return len(self._selected) - self._done

    def summary(self) -> list[str]:
        states = ", ".join(f"{number:,} {state}" for state, number in webrefs.count_by_state().items())
        return [f"Checked {counted(self._done, 'webref')}. In use: {states or 'none'}."]

    def next_step(self) -> str:
        return f"open {self.config.output / 'WebLinks_Tester.htm'}"
