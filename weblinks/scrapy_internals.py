"""Holds every use of what Scrapy does not document. `tests/crawling` fails when one of these moves."""

import argparse

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.pipelines import ItemPipelineManager


async def download(crawler: Crawler, request: Request) -> Response:
    """Goes straight to the middlewares and handlers, since Scrapy's queues would only repeat our scheduler."""
    downloader = crawler.engine.downloader
    result: Request | Response = request
    while isinstance(result, Request):  # a middleware may put another request in its place
        result = await downloader.middleware.download_async(downloader.handlers.download_request_async, result)
    return result


def unwrapped_handler(crawler: Crawler, scheme: str) -> object:
    """Returns the scheme's download handler, or None if a middleware stands before it."""
    downloader = crawler.engine.downloader
    return None if downloader.middleware.middlewares else downloader.handlers._get_handler(scheme)


class PipelineRunner:
    """Calls the hooks of one item pipeline as Scrapy would, whether or not they are async."""

    def __init__(self, pipeline: object, crawler: Crawler) -> None:
        manager = ItemPipelineManager(pipeline, crawler=crawler)
        self.open, self.close = manager.open_spider_async, manager.close_spider_async
        self.process = manager.process_item_async


def argument_parser(usage: str, description: str) -> argparse.ArgumentParser:
    """Unlike a plain parser, Scrapy's takes `-:csv` for a value."""
    from scrapy.cmdline import ScrapyArgumentParser

    return ScrapyArgumentParser(usage=usage, description=description, conflict_handler="resolve")
