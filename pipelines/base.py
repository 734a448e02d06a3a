"""What our pipelines share."""

from typing import Any, ClassVar, Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured


class SpiderPipeline:
    """A pipeline for the spider of one name, switched off for the other."""

    spider_name: ClassVar[str]

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.spider = cast(Any, crawler.spider)
        if self.spider.name != self.spider_name:
            raise NotConfigured

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
