"""Releases a request only when its class and its host both have room, so that a slow host holds up no other."""

import asyncio
import time
from collections import Counter, defaultdict, deque
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from weblinks.core.link_classes import LinkClass


class PoliteScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._limits = {each: settings.getint(f"WEBLINKS_{each.name}_CONNECTIONS") for each in LinkClass}
        self._host_limit = settings.getint("WEBLINKS_HOST_CONNECTIONS")
        self._interval = settings.getfloat("WEBLINKS_HOST_INTERVAL")
        self._queues: dict[tuple[str, LinkClass], deque[Request]] = defaultdict(deque)
        self._busy: Counter[object] = Counter()
        self._not_before: dict[str, float] = defaultdict(float)
        crawler.signals.connect(self._release, signals.request_left_downloader)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        return bool(self._queues)

    def enqueue_request(self, request: Request) -> bool:
        self._queues[_place(request)].append(request)
        return True

    def next_request(self) -> Request | None:
        now = time.monotonic()
        for (host, link_class), queue in self._queues.items():
            has_room = self._busy[host] < self._host_limit and self._busy[link_class] < self._limits[link_class]
            if has_room and self._not_before[host] <= now:
                self._busy.update((host, link_class))
                self._not_before[host] = now + self._interval
                asyncio.get_running_loop().call_later(self._interval + 0.002, self._wake)
                if len(queue) == 1:
                    del self._queues[host, link_class]
                return queue.popleft()
        return None

    def _release(self, request: Request) -> None:
        self._busy.subtract(_place(request))

    def _wake(self) -> None:
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()


def _place(request: Request) -> tuple[str, LinkClass]:
    return urlsplit(request.url).hostname or "", request.meta["link_class"]
