"""What the spiders share."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from typing import Any, ClassVar

from scrapy import Spider, signals

from weblinks.config import Config


class WeblinksSpider(Spider):
    """`open` does all that can refuse the job, before a feed file is touched; `held` keeps things until the end."""

    Arguments: ClassVar[type]  # a dataclass of the `-a` arguments
    setting_arguments: ClassVar[tuple[str, ...]] = ()  # further `-a` arguments, which set the keys of those names
    feed_columns: ClassVar[tuple[str, ...]]
    activity: ClassVar[str]

    run_id: int

    def __init__(
        self,
        config: Config,
        arguments: Any,
        held: ExitStack,
        progress: Callable[[int, int], None],
        say: Callable[[str], None],
    ) -> None:
        super().__init__()
        self.config = config
        self.arguments = arguments
        self.progress = progress
        self.say = say  # tells the user something at once
        self.open(held)

    @abstractmethod
    def open(self, held: ExitStack) -> None: ...

    @abstractmethod
    def summary(self) -> list[str]:
        """What the run did, while the store is still open."""

    @abstractmethod
    def next_step(self) -> str: ...

    def wind_down(self) -> bool:
        """Called on Ctrl-C. True promises that `start` will soon end by itself, having yielded what it has."""
        return False

    @property
    def has_feed(self) -> bool:
        return bool(self.settings.getdict("FEEDS"))

    async def in_turn(self, items: AsyncIterator[object]) -> AsyncIterator[object]:
        """Yield each item when the pipelines are done with the last: `start()` has no back-pressure of its own."""
        done, failed = asyncio.Event(), asyncio.Event()

        def passed() -> None:
            done.set()

        def broke() -> None:
            failed.set()
            done.set()

        self.crawler.signals.connect(passed, signals.item_scraped)
        self.crawler.signals.connect(passed, signals.item_dropped)
        self.crawler.signals.connect(broke, signals.item_error)
        async for item in items:
            done.clear()
            yield item
            await done.wait()
            if failed.is_set():
                return
