"""Sends one request: in its turn, through the downloader middlewares, and again if the trouble may pass."""

import asyncio
import logging
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler

from weblinks.config import Config
from weblinks.core.check.blocked_pages import is_challenge
from weblinks.core.check.captures import is_capture
from weblinks.core.check.memory.editions import Edition
from weblinks.core.check.observations import NOT_CONTACTED, UNREACHED, Failure, Reply
from weblinks.core.check.pages import FetchedPage, is_html
from weblinks.core.urls.parts import url_parts
from weblinks.core.urls.passwords import without_password
from weblinks.net.transport.environment import Proxies, tls_context
from weblinks.net.transport.failures import REQUEST_ERRORS, failure_of
from weblinks.net.transport.hosts import Host
from weblinks.net.transport.http import Answered, Asked, HttpHandler
from weblinks.net.transport.identity import Identity
from weblinks.net.transport.scheduler import Scheduler
from weblinks.scrapy_internals import download, unwrapped_handler

logger = logging.getLogger(__name__)

# For the `custom_settings` of a spider that has a client.
CLIENT_SETTINGS: dict[str, Any] = {
    "DOWNLOAD_HANDLERS_BASE": {
        **dict.fromkeys(("http", "https"), "weblinks.net.transport.http.HttpHandler"),
        "ftp": "weblinks.net.transport.ftp.FtpHandler",
        "ftps": None,  # Scrapy would add its own, which knows no guard
    },
}

_BUSY = (429, 503)
_BUSY_TRIES, _BUSY_TRIES_WITH_PROGRESS = 4, 8
# The seconds before each further try.
_PAUSES: dict[object, tuple[float, ...]] = {
    **dict.fromkeys(UNREACHED, (1.5,)),
    **dict.fromkeys((Failure.HANDSHAKE, Failure.GARBLED), (1,)),
    **dict.fromkeys((Failure.DROPPED, 408, 425, 500, 502, 504, 520, 521, 522, 523, 524), (1, 2)),
}


@dataclass(slots=True)
class Attempt:
    """One request to make, and what it has cost so far."""

    url: str
    method: str = "GET"
    headers: dict[str, str] | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    known: Edition | None = None
    tries: int = 0
    seconds: float = 0.0


class Client:
    """Sends each request in its turn, and tries again when the trouble may pass."""

    def __init__(self, config: Config, *, patience: float = 1, retries: bool = True) -> None:
        """`patience` multiplies the time-outs. Without `retries`, the first answer stands, even a 429."""
        self.scheduler = Scheduler(config)
        self._config, self._patience, self._retries = config, patience, retries
        self._identity = Identity(config)
        # A mistake in the environment is reported before the first request.
        tls_context()
        Proxies()

    def connect(self, crawler: Crawler) -> None:
        """Call it in a spider's `start`, before the first request."""
        self._crawler = crawler
        handlers = {scheme: unwrapped_handler(crawler, scheme) for scheme in ("http", "https")}
        self._direct = {scheme: each for scheme, each in handlers.items() if type(each) is HttpHandler}

    async def ask(self, attempt: Attempt) -> Reply:
        host = url_parts(attempt.url).host
        if attempt.method == "HEAD" or not self._retries:  # a refused HEAD is followed by a GET
            return await self._ask_as(attempt, self._identity.for_host(host))
        return await self._identity.ask(host, partial(self._ask_as, attempt))

    async def _ask_as(self, attempt: Attempt, user_agent: str) -> Reply:
        attempt.meta["user_agent"] = user_agent
        host, origin = self.scheduler.host_of(attempt.url), url_parts(attempt.url).origin
        reply = None
        while True:
            answers = host.answers
            with await self.scheduler.turn(attempt.url):
                if hopeless := host.hopeless(origin):
                    return reply or Reply(failure=hopeless)
                reply = await self._try(attempt, host, origin)
            pause = self._pause(attempt, reply, progress=host.answers > answers)
            if pause is None or host.hopeless(origin):
                return reply
            await asyncio.sleep(pause)

    def _pause(self, attempt: Attempt, reply: Reply, *, progress: bool) -> float | None:
        """Returns how long to wait before another try, if one is due."""
        if reply.loaded or attempt.method == "HEAD" or not self._retries or is_challenge(reply):
            return None
        if is_capture(reply):  # an archive replays the same error each time
            return None
        if reply.status in _BUSY:  # the host's own pause is the wait
            return 0 if attempt.tries < (_BUSY_TRIES_WITH_PROGRESS if progress else _BUSY_TRIES) else None
        pauses = _PAUSES.get(reply.failure or reply.status, ())
        return pauses[attempt.tries - 1] if attempt.tries <= len(pauses) else None

    async def _try(self, attempt: Attempt, host: Host, origin: str) -> Reply:
        is_head = attempt.method == "HEAD"
        timeout = (host.keys.timeout or self._config.timeout) * self._patience / (2 if is_head else 1)
        meta = {"download_timeout": timeout, "verbatim_url": True, **attempt.meta}
        began = time.monotonic()
        try:
            reply = _reply_of(await self._send(Asked(attempt.url, attempt.method, attempt.headers or {}, meta)))
        except REQUEST_ERRORS as error:
            reply = Reply(failure=failure_of(error))
        if attempt.known and attempt.known.is_body_of(reply):
            reply.page = None  # it has been judged before, so no rule need look at it
        now = time.monotonic()
        outcome = reply.failure.value if reply.failure else reply.status
        logger.debug("%s %s: %s", attempt.method, without_password(attempt.url), outcome)
        attempt.tries += 1
        attempt.seconds += now - began
        if reply.failure in NOT_CONTACTED and attempt.meta.get("via"):
            return reply  # the user's own site is shut to an outside redirect, and stays open to its own links
        if is_head and (reply.failure or reply.status in (405, 501)):
            host.takes_head = False
            return reply
        reply.failure = host.health(origin).note(reply.failure, now)
        if reply.status in _BUSY and not is_challenge(reply) and not is_capture(reply):
            host.back_off(reply, began, now, min(self._config.max_wait, self._config.max_runtime))
        elif reply.status:
            host.accepted()
        return reply

    async def _send(self, asked: Asked) -> Answered:
        if handler := self._direct.get(url_parts(asked.url).scheme):
            return await handler.answer(asked)
        url, method, headers, meta = asked
        request = Request(url, method=method, headers=headers, meta=dict(meta), dont_filter=True)
        return Answered.of(await download(self._crawler, request))


def _reply_of(answered: Answered) -> Reply:
    headers: dict[str, str] = {}
    cookies: tuple[str, ...] = ()
    for raw_name, value in answered.headers:
        name = raw_name.decode("latin-1").lower()
        if name == "set-cookie":
            cookies += (value.decode(errors="replace"),)
        elif name not in headers:
            headers[name] = value.decode("latin-1")
        elif name == "vary":
            headers[name] += ", " + value.decode("latin-1")
    body, kind = answered.body, headers.get("content-type", "")
    is_page = body and is_html(kind) and (kind or body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"))
    page = FetchedPage(body, kind) if is_page else None
    return Reply(answered.status, None, headers, cookies, body, answered.is_whole, page)
