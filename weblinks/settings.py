"""Scrapy's settings. Ours are the keys of `weblinks.config`."""

import sys

BOT_NAME = "weblinks"
SPIDER_MODULES = ["weblinks.spiders.site", "weblinks.spiders.checkrefs"]
COMMANDS_MODULE = "weblinks.crawling.commands"

TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = None if sys.platform == "win32" else "uvloop.Loop"

# Both are servers that run any Python sent to them.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
LOG_ENABLED = False
LOG_FORMATTER = "weblinks.crawling.log.WithoutItems"
LOG_VERSIONS: list[str] = []
EXTENSIONS_BASE = {"scrapy.extensions.corestats.CoreStats": 0, "scrapy.extensions.feedexport.FeedExporter": 0}

# The stock middlewares drop or rewrite requests in silence, and a link checker must account for every one.
# Users' own, in DOWNLOADER_MIDDLEWARES and SPIDER_MIDDLEWARES, work as ever.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
# A spider that sends requests names its own handlers.
DOWNLOAD_HANDLERS = dict.fromkeys(("http", "https", "ftp", "ftps", "file", "data", "s3"))

ITEM_PIPELINES_BASE = {
    "weblinks.pipelines.inventory.InventoryPipeline": 100,
    "weblinks.pipelines.checks.CheckPipeline": 100,
    "weblinks.pipelines.report.ReportPipeline": 900,
}

FEED_MODE = "append"
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS_BASE = {
    "csv": "weblinks.exporters.feeds.CsvFeed",
    "json": "weblinks.exporters.feeds.JsonFeed",
    "jsonlines": "weblinks.exporters.feeds.JsonLinesFeed",
    "jsonl": "weblinks.exporters.feeds.JsonLinesFeed",
    "jl": "weblinks.exporters.feeds.JsonLinesFeed",
    "xml": "weblinks.exporters.feeds.XmlFeed",
    "marshal": "weblinks.exporters.feeds.MarshalFeed",
    "pickle": "weblinks.exporters.feeds.PickleFeed",
}
