"""`scrapy crawl`, with our settings file and with exit statuses that can be trusted."""

import argparse
import dataclasses
import re
import sys
from contextlib import nullcontext
from pathlib import Path

from scrapy.commands import crawl as stock
from scrapy.crawler import AsyncCrawlerProcess

from weblinks import project
from weblinks.config import SETTING_PREFIX, Config
from weblinks.core.errors import UserError, unknown
from weblinks.core.memory import skip_last_collections
from weblinks.crawling.runner import crawl, spider_named
from weblinks.crawling.scrapy_settings import stock_keys
from weblinks.exits import failures_as_exits
from weblinks.exporters.terminal import say
from weblinks.notifying import notifying
from weblinks.spiders.base import WeblinksSpider

_COMPONENTS = ("ITEM_PIPELINES", "EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES")


class Command(stock.Command):
    requires_crawler_process = False

    def long_desc(self) -> str:
        return (
            "Run a spider: `site` reads the links of a folder (-a root=) or a live site (-a url=), "
            "`checkrefs` checks the webrefs, `relocate` looks for moved pages. "
            "Example: weblinks crawl site -a root=public_html -O links.csv"
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--config", metavar="FILE", help="the settings file (default: the nearest weblinks.toml)")
        parser.add_argument("--db", metavar="FILE", help="the store (default: the nearest weblinks.db)")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        pairs = [each.partition("=") for each in opts.spargs]
        super().process_options(args, opts)
        self._arguments = dict(opts.spargs)
        for name in {"url", "sitemap"} & self._arguments.keys():  # Scrapy would keep only the last of several
            self._arguments[name] = " ".join(value for key, _, value in pairs if key == name)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        with failures_as_exits():
            if len(args) != 1:
                raise UserError(
                    f"Name one spider, site, checkrefs or relocate{', not ' + ' '.join(args) if args else ''}."
                )
            if issubclass(spider_named(args[0]), WeblinksSpider):
                self._crawl(args[0], opts)
            else:  # a user's own spider gets Scrapy as it comes
                self.crawler_process = AsyncCrawlerProcess(self.settings)
                super().run(args, opts)

    def _crawl(self, name: str, opts: argparse.Namespace) -> None:
        assert self.settings is not None
        spider = spider_named(name)
        keys = {
            setting.removeprefix(SETTING_PREFIX).lower(): self.settings[setting]
            for setting in self.settings
            if isinstance(setting, str) and (setting.startswith(SETTING_PREFIX) or setting.islower())  # --set key=
        }
        keys = stock_keys(self.settings) | keys
        own = [each.name for each in dataclasses.fields(spider.Arguments)]
        for argument, value in self._arguments.items():
            if argument in spider.setting_arguments:
                keys[argument] = value
            elif argument not in own:
                raise unknown("argument", argument, [*spider.setting_arguments, *own])
        if opts.db:
            keys["db"] = opts.db
        file = keys.pop("config", None)
        file = opts.config or file
        config = project.load(Path(file) if file else None, keys)
        for uri in self.settings.getdict("FEEDS"):
            _require_writable(str(uri))
        arguments = {argument: value for argument, value in opts.spargs.items() if argument in own}
        tests_restricted = name == "site" and config.is_live and config.restricted == "test"
        # Someone who picks links, as the button Recheck does, is there to see the result.
        checks_all = tests_restricted or (name == "checkrefs" and arguments.keys().isdisjoint(("ids", "match")))
        say(project.described(config))
        with notifying(config) if checks_all else nullcontext():
            outcome = crawl(name, config, arguments, self.settings)
            print(*outcome.summary, sep="\n", file=sys.stderr)
            if tests_restricted:
                self._test_restricted_links(config)
        print(f"Next: {outcome.spider.next_step()}", file=sys.stderr)
        if not config.plugins and not any(map(self.settings.getdict, _COMPONENTS)):
            skip_last_collections()

    def _test_restricted_links(self, config: Config) -> None:
        """They are webrefs by now. The feed is the site's, and keeps its links."""
        assert self.settings is not None
        self.settings.set("FEEDS", {}, priority="cmdline")
        print(*crawl("checkrefs", config, {"recent": 0}, self.settings).summary, sep="\n", file=sys.stderr)


def _require_writable(feed: str) -> None:
    """Scrapy opens a feed at its first item, which may be after all the work."""
    if "%(" in feed or re.match(r"\w\w+:", feed):
        return  # its name is still to be made, or it is no local file
    file = Path(feed)
    file.parent.mkdir(parents=True, exist_ok=True)
    if not file.exists():
        file.touch()
        file.unlink()
    elif not file.is_fifo():
        file.open("ab").close()
