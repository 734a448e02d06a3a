"""The download handler for http and https."""

import asyncio
import ssl
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self
from urllib.parse import unquote_to_bytes

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from weblinks.config.checking import HostKeys
from weblinks.core.check.observations import Failure
from weblinks.core.urls.parts import UrlParts, url_parts
from weblinks.net.transport.bodies import GLANCE, read_body
from weblinks.net.transport.environment import Proxies, has_slow_handshake, tls_context
from weblinks.net.transport.failures import ProxyError, failure_of
from weblinks.net.transport.guard import OPEN, Guard
from weblinks.net.transport.identity import user_agents
from weblinks.net.transport.lenient import ask_for_head
from weblinks.net.transport.trust import Trust

_AS_A_BROWSER = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en,*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}
_LONGEST_HEADER, _MOST_HEADERS = 256 * 1024, 1_000
_OPEN_HOSTS = 160  # with more, idle connections would use up the process's file handles


class Asked(NamedTuple):
    """What a Scrapy request holds. Making one of those, and a response, would take a fifteenth of a check."""

    url: str
    method: str
    headers: Mapping[str, str]
    meta: Mapping[str, Any]


class Answered(NamedTuple):
    status: int
    headers: Sequence[tuple[bytes, bytes]]
    body: bytes = b""
    is_whole: bool = False

    @classmethod
    def of(cls, response: Response) -> Self:
        headers = [(name, value) for name, values in response.headers.items() for value in values]
        return cls(response.status, headers, response.body, "partial" not in response.flags)


class HttpHandler(BaseDownloadHandler):
    """Each host has a session, so that its connections can be closed together."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._guard = Guard(settings.getlist("WEBLINKS_ALLOW_NETWORKS"), trust_proxy=settings["WEBLINKS_TRUST_PROXY"])
        self._trust = Trust(getattr(crawler.spider, "own_urls", ()))
        self._named: dict[str, HostKeys] = settings["WEBLINKS_HOSTS"]
        self._user_agent = settings["WEBLINKS_USER_AGENT"] or user_agents()[0]
        self._proxies = Proxies()
        self._sessions: dict[str, aiohttp.ClientSession] = {}  # the last used comes last
        self._in_use: Counter[str] = Counter()
        self._particular: set[str] = set()  # origins that refused the quick handshake

    async def download_request(self, request: Request) -> Response:
        given = {
            name.decode().title(): b", ".join(values).decode(errors="replace")
            for name, values in request.headers.items()
            if values
        }
        status, headers, body, is_whole = await self.answer(Asked(request.url, request.method, given, request.meta))
        return Response(request.url, status, headers, body, None if is_whole else ["partial"])

    async def answer(self, request: Asked) -> Answered:
        address = url_parts(request.url)
        deadline = asyncio.get_running_loop().time() + request.meta.get("download_timeout", 20)
        proxy = request.meta.get("proxy") or self._proxies.to(address.scheme, address.host)
        is_own = self._trust.is_own(request.url, request.meta.get("via", ()))
        guard = OPEN if is_own else self._guard
        key = f"{address.host} {proxy} {is_own}"  # an open connection passes no guard
        session = self._sessions.pop(key) if key in self._sessions else self._session(guard, proxied=bool(proxy))
        self._sessions[key] = session
        self._in_use[key] += 1
        try:
            async with asyncio.timeout_at(deadline):
                if proxy and not is_own:
                    await guard.vet(address.host)
                reply = await self._send(session, request, proxy)
            async with reply:
                body, whole = await read_body(reply, request.meta.get("reading", GLANCE), deadline)
        except aiohttp.ClientResponseError:  # the reply could not be parsed
            async with asyncio.timeout_at(deadline):
                direct = request.method == "GET" and not proxy
                head = await ask_for_head(address, self._headers_for(request), guard) if direct else None
            if head is None:
                raise
            return Answered(*head)
        finally:
            self._in_use[key] -= 1
            await self._close_oldest()
        headers = [each for each in reply.raw_headers if each[0].lower() != b"content-encoding"]
        return Answered(reply.status, headers, body, whole)

    async def _send(self, session: aiohttp.ClientSession, request: Asked, proxy: str | None) -> aiohttp.ClientResponse:
        address = url_parts(request.url)
        if address.scheme == "https" and has_slow_handshake() and address.origin not in self._particular:
            try:
                return await self._request(session, request, proxy, tls_context(quick=True))
            except aiohttp.ClientConnectorError as error:
                if failure_of(error) not in (Failure.HANDSHAKE, Failure.DROPPED):
                    raise
                self._particular.add(address.origin)
        return await self._request(session, request, proxy, tls_context())

    async def _request(
        self, session: aiohttp.ClientSession, request: Asked, proxy: str | None, tls: ssl.SSLContext
    ) -> aiohttp.ClientResponse:
        try:
            return await session.request(
                request.method,
                _as_written(url_parts(request.url)),
                headers=self._headers_for(request),
                allow_redirects=False,
                proxy=proxy,
                ssl=tls,
            )
        except aiohttp.ClientConnectorDNSError as error:
            if proxy:  # the name was the proxy's
                raise ProxyError from error
            raise
        except ValueError as error:  # a URL that browsers take, and aiohttp does not
            if isinstance(error, aiohttp.ClientError):
                raise
            raise aiohttp.InvalidURL(request.url) from error

    def _headers_for(self, request: Asked) -> dict[str, str]:
        """A named host's secrets are added only here, where no redirect, middleware or log can carry them off."""
        address, headers = (
            url_parts(request.url),
            {"User-Agent": request.meta.get("user_agent", self._user_agent), **_AS_A_BROWSER},
        )
        if userinfo := request.meta.get("userinfo") or address.userinfo:
            user, _, password = userinfo.partition(":")
            headers["Authorization"] = basic(unquote_to_bytes(f"{user}:{password}"))
        named = self._named.get(address.host)
        if named and self._trust.may_log_in(named, request.url, request.meta.get("via", ())):
            headers |= credentials_of(named)
        for name, value in request.headers.items():
            headers[name] = _joined(headers[name], value) if name == "Cookie" and name in headers else value
        return headers

    def _session(self, guard: Guard, *, proxied: bool) -> aiohttp.ClientSession:
        if proxied:  # the proxy may be private; its targets have been vetted
            connector = aiohttp.TCPConnector(limit=0, resolver=aiohttp.ThreadedResolver())
        else:
            connector = aiohttp.TCPConnector(
                limit=0, resolver=guard, socket_factory=guard.open_socket, ttl_dns_cache=300
            )
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            max_line_size=_LONGEST_HEADER,
            max_field_size=_LONGEST_HEADER,
            max_headers=_MOST_HEADERS,
        )

    async def _close_oldest(self) -> None:
        if len(self._sessions) > _OPEN_HOSTS and (
            idle := next((k for k in self._sessions if not self._in_use[k]), None)
        ):
            del self._in_use[idle]
            await self._sessions.pop(idle).close()

    async def close(self) -> None:
        await asyncio.gather(*(session.close() for session in self._sessions.values()))


def _as_written(address: UrlParts) -> URL:
    url = URL(address.bare, encoded=True)
    return url.with_path(address.path + "?", encoded=True) if address.query == "?" else url  # which yarl would drop


def _joined(given: str, received: str) -> str:
    """A cookie that the site has set since takes the place of the user's cookie of that name."""
    renewed = {pair.partition("=")[0] for pair in received.split("; ")}
    kept = [pair for pair in map(str.strip, given.split(";")) if pair and pair.partition("=")[0] not in renewed]
    return "; ".join([*kept, received])


def credentials_of(host: HostKeys) -> dict[str, str]:
    """Returns the headers that are for that host alone."""
    login = {} if host.username is None else {"Authorization": basic(f"{host.username}:{host.password}".encode())}
    return login | host.headers


def basic(credentials: bytes) -> str:
    return "Basic " + b64encode(credentials).decode()
