"""The download handler for http and https."""

import socket
import ssl

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from weblinks.core.judging import Failure
from weblinks.net.guard import Guard, PrivateAddress

_UNKNOWN_ISSUER = (2, 20, 21)  # OpenSSL's verify codes


class HttpHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        guard = Guard(crawler.settings.getlist("WEBLINKS_ALLOW_NETWORKS"))
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, socket_factory=guard.socket, resolver=aiohttp.ThreadedResolver()),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": crawler.settings["WEBLINKS_USER_AGENT"], "Accept": "text/html,*/*;q=0.8"},
        )

    async def download_request(self, request: Request) -> Response:
        timeout = aiohttp.ClientTimeout(total=request.meta["download_timeout"])
        async with self._session.get(URL(request.url, encoded=True), allow_redirects=False, timeout=timeout) as reply:
            return Response(request.url, status=reply.status, headers=list(reply.raw_headers))

    async def close(self) -> None:
        await self._session.close()


def failure_of(error: BaseException | None) -> Failure:
    while error is not None:
        match error:
            case TimeoutError():
                return Failure.TIMEOUT
            case PrivateAddress():
                return Failure.PRIVATE
            case ssl.SSLCertVerificationError(verify_code=code):
                return Failure.UNKNOWN_ISSUER if code in _UNKNOWN_ISSUER else Failure.BAD_CERTIFICATE
            case ConnectionRefusedError() | socket.gaierror(errno=socket.EAI_NONAME):
                return Failure.UNREACHABLE
        error = error.__cause__
    return Failure.GARBLED
