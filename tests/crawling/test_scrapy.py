"""weblinks behaves as a Scrapy project: stock settings, stock commands and users' own spiders."""

import inspect
import re
import sys
import time
from importlib.resources import files

import pytest
from scrapy.core.downloader.handlers import DownloadHandlers
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager

from tests.check.running import checkrefs, register
from tests.support.project import write_files
from tests.support.sites import weblinks_after
from tests.support.web import OK
from weblinks import scrapy_internals
from weblinks.core.errors import UserError
from weblinks.crawling.runner import scrapy_settings
from weblinks.crawling.scrapy_settings import stock_keys

MINE = """
import scrapy

class Mine(scrapy.Spider):
    name = "mine"

    def parse(self, response):
        yield {"title": response.css("title::text").get()}

    async def start(self):
        yield scrapy.Request(self.page)
"""


def keys_for(**given):
    settings = scrapy_settings()
    settings.setdict(given, priority="cmdline")
    return stock_keys(settings)


@pytest.fixture
def scrapy(project):
    """Runs `scrapy`, with the scratch folder as a further part of the package `weblinks.spiders`."""
    write_files(project.folder, {"a.html": "<title>Locks</title>", "added/mine.py": MINE})
    code = "import weblinks.spiders as s; s.__path__.append('added'); from scrapy.cmdline import execute; execute()"
    env = {"SCRAPY_SETTINGS_MODULE": "weblinks.settings"}
    return lambda *words, **options: project.run(*words, program=[sys.executable, "-c", code], env=env, **options)


def test_stock_settings_become_our_keys():
    assert keys_for() == keys_for(AUTOTHROTTLE_ENABLED="0", COOKIES_ENABLED="True", RETRY_LATER="mine") == {}
    assert keys_for(CONCURRENT_REQUESTS_PER_DOMAIN="1") == {"host_connections": "1"}
    assert keys_for(CONCURRENT_REQUESTS="2") == {"page_connections": "2", "link_classes": False}


def test_a_setting_that_would_do_nothing_is_refused_by_naming_ours():
    with pytest.raises(UserError, match=r"AUTOTHROTTLE_ENABLED has no effect.*host_interval"):
        keys_for(AUTOTHROTTLE_ENABLED="1")


def test_a_stock_delay_and_user_agent_reach_the_server(project, web):
    seen = []
    host = web.add(lambda request: seen.append((time.monotonic(), request.headers["user-agent"])) or OK)
    register(project, [host.url(f"/{number}.pdf") for number in range(3)])
    checkrefs(project, web, "-s", "DOWNLOAD_DELAY=0.6", "-s", "USER_AGENT=Ann's checker")
    assert {agent for _, agent in seen} == {"Ann's checker"}
    assert seen[-1][0] - seen[0][0] > 0.6


def test_shell_and_fetch_read_a_file(project, scrapy):
    assert scrapy("shell", "./a.html", "-c", "response.css('title::text').get()").stdout == "Locks\n"
    assert "<title>Locks</title>" in scrapy("fetch", (project.folder / "a.html").as_uri()).stdout


def test_our_spiders_say_that_they_need_crawl(project, scrapy):
    done = scrapy("fetch", "--spider", "site", (project.folder / "a.html").as_uri(), status=2)
    assert "only under `scrapy crawl`" in done.stderr


def test_a_spider_that_a_user_adds_is_listed_and_runs(project, scrapy):
    listed = scrapy("list")
    assert {"mine", "site", "checkrefs"} <= set(listed.stdout.split())
    assert not listed.stderr
    scrapy("crawl", "mine", "-a", f"page={(project.folder / 'a.html').as_uri()}", "-O", "titles.csv")
    assert (project.folder / "titles.csv").read_text().split() == ["title", "Locks"]


def test_the_internals_that_we_use_are_where_they_were():
    assert list(inspect.signature(DownloaderMiddlewareManager.download_async).parameters)[1:] == [
        "download_func",
        "request",
    ]
    assert inspect.iscoroutinefunction(DownloadHandlers.download_request_async)
    assert list(inspect.signature(DownloadHandlers._get_handler).parameters)[1:] == ["handler_id"]
    for hook in ("open_spider_async", "process_item_async", "close_spider_async"):
        assert inspect.iscoroutinefunction(getattr(scrapy_internals.ItemPipelineManager, hook))
    assert scrapy_internals.argument_parser("", "").parse_known_args(["-:csv"])[1] == ["-:csv"]


def test_a_scan_of_a_folder_loads_no_network_library(project):
    telling = weblinks_after("import atexit, sys; atexit.register(lambda: print(*sys.modules))")
    loaded = project.scan({"index.html": "<p>"}, program=telling).stdout.split()
    assert ("scrapy" in loaded, "aiohttp" in loaded, "aioftp" in loaded) == (True, False, False)


def test_one_module_alone_uses_the_internals():
    internal = re.compile(r"scrapy\.(cmdline|pipelines|core(?!\.downloader\.handlers\.base))|\.engine\b")
    tops = (files(f"weblinks{each}") for each in ("", ".pipelines", ".exporters"))
    modules = {file.resolve() for top in tops for file in top.rglob("*.py")}
    assert [file.name for file in modules if internal.search(file.read_text("utf-8"))] == ["scrapy_internals.py"]
