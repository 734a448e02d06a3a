"""What Scrapy's log says of our items."""

from typing import Any

from scrapy.logformatter import LogFormatter


class WithoutItems(LogFormatter):
    """An item is a batch of thousands of links, passwords and all, and logs get pasted into bug reports."""

    def scraped(self, *_: Any, **__: Any) -> None:  # type: ignore[override]  # Scrapy takes None for no message
        return None
