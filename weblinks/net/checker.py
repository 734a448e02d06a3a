"""Gathers the evidence on one URL: the cheapest request that can clear it, and what its host says to other paths."""

import asyncio
import secrets
import string
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import partial
from typing import Any

from weblinks.core.addresses import address_of
from weblinks.core.link_classes import LinkClass, extension_of
from weblinks.core.observations import Controls, Observation
from weblinks.core.pages import is_html
from weblinks.core.soft_errors import resembles_made_up, was_diverted
from weblinks.core.walls import is_challenge
from weblinks.net.bodies import ANCHORS, GLANCE
from weblinks.net.client import Client
from weblinks.net.following import follow

Fetch = Callable[[str], Coroutine[Any, Any, Observation]]

_MOST_KEPT = 1_000  # control pages, each of up to a few hundred KB


class Checker:
    def __init__(self, client: Client, fetch: Fetch | None = None) -> None:
        """`fetch` gets the control pages, in place of a plain request."""
        self._client = client
        self._fetch: Fetch = fetch or partial(follow, client)
        self._made_up_path = "/weblinks-probe-" + "".join(secrets.choice(string.ascii_lowercase) for _ in range(12))
        self._honest: set[str] = set()  # hosts whose answer to an unknown path is an error, and so no evidence
        self._controls: dict[tuple[str, str], asyncio.Task[Observation]] = {}

    async def observe(self, url: str, *, anchors: bool = False) -> Observation:
        """With `anchors`, an HTML page is read far enough to look for fragments."""
        scheduler, head_seconds = self._client.scheduler, 0.0
        is_file = scheduler.class_of(url) is LinkClass.STATIC and extension_of(url) in scheduler.static
        if is_file and scheduler.host_of(url).takes_head:
            seen = await follow(self._client, url, method="HEAD")
            # Only a GET can condemn, and a page in place of a file has to be read.
            if seen.reply.loaded and not is_html(seen.reply.headers.get("content-type", "")):
                return seen
            head_seconds = seen.seconds
        seen = await follow(self._client, url, reading=ANCHORS if anchors else GLANCE)
        seen.seconds += head_seconds
        # A missing file shows nothing: the server may answer for files, and an application for pages.
        if seen.reply.status == 404 and not seen.chain and not is_file:
            self._honest.add(_site(url))
        return seen

    async def controls(self, seen: Observation) -> Controls:
        """What `judge` needs to tell whether a page that loaded is an error page."""
        if not (seen.reply.loaded and seen.reply.page) or is_challenge(seen.reply):
            return Controls()
        controls = Controls(await self._made_up(seen.final))
        if was_diverted(seen) and _site(seen.url) != _site(seen.final):
            controls = replace(controls, made_up_at_start=await self._made_up(seen.url))
        if resembles_made_up(seen, controls):
            controls = replace(controls, home=await self._control(seen.final, "/"))
        return controls

    async def close(self) -> None:
        for task in self._controls.values():
            task.cancel()
        await asyncio.gather(*self._controls.values(), return_exceptions=True)

    async def _made_up(self, url: str) -> Observation | None:
        site = _site(url)
        if site in self._honest and (site, self._made_up_path) not in self._controls:
            return None
        control = await self._control(url, self._made_up_path)
        if control.reply.loaded:
            return control
        self._honest.add(site)
        self._controls.pop((site, self._made_up_path), None)
        return None

    async def _control(self, url: str, path: str) -> Observation:
        """Asked once a host. The path is at the root: deeper down, many sites ignore a made-up last part."""
        key = (_site(url), path)
        task = self._controls.pop(key, None) or asyncio.create_task(self._fetch(address_of(url).origin + path))
        self._controls[key] = task  # the last used comes last
        if len(self._controls) > _MOST_KEPT and self._controls[oldest := next(iter(self._controls))].done():
            del self._controls[oldest]
        return await asyncio.shield(task)


def _site(url: str) -> str:
    address = address_of(url)
    return address.host + address.port
