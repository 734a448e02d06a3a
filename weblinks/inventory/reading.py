"""Reads a folder's pages, in a pool of processes when there are enough of them."""

import asyncio
import codecs
import io
import os
import stat
from collections import deque
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from weblinks.core.extract import read_page, read_stylesheet
from weblinks.core.resources import Resource, Role
from weblinks.core.targets import Address
from weblinks.core.urls import disk_name
from weblinks.inventory.batching import BatchBuilder
from weblinks.inventory.workers import shared_out, worker_pool
from weblinks.items import PageBatch

MAX_PAGE_BYTES = 64 * 1024 * 1024
# Without O_NONBLOCK, opening a FIFO waits for a writer.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Unreadable(Exception):
    pass


def page_bytes(file: str | Path) -> bytes:
    """A page's content. Raises Unreadable, which names the cause."""
    try:
        descriptor = os.open(file, _OPEN_FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("not a regular file")
            if status.st_size > MAX_PAGE_BYTES:
                raise Unreadable(f"larger than the limit of {MAX_PAGE_BYTES >> 20} MB")
            return io.FileIO(descriptor, closefd=False).readall()
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Unreadable(error.strerror) from error


def _read_batch(root: str, resources: Sequence[Resource], builder: BatchBuilder) -> PageBatch:
    for path, role, _, _ in resources:
        try:
            data = page_bytes(os.path.join(root, disk_name(path)))
        except Unreadable as error:
            builder.add_unreadable(path, str(error))
            continue
        is_page = role == Role.PAGE
        document = read_page(data, xml=path.lower().endswith(".xhtml")) if is_page else read_stylesheet(data)
        if document.hrefs or document.anchors or not _is_binary(data):
            builder.add(path, document, has_anchors=is_page)
        else:
            builder.add_unreadable(path, "binary data, or UTF-16 without a byte order mark")
    return builder.take()


def _is_binary(data: bytes) -> bool:
    return b"\0" in data[:1024] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


async def read_all(root: Path, address: Address, resources: Sequence[Resource]) -> AsyncIterator[PageBatch]:
    """Yield batches in the order of `resources`, whichever worker is done first."""
    groups, workers = shared_out(resources)
    if not workers:
        builder = BatchBuilder(address)
        for group in groups:
            yield _read_batch(str(root), group, builder)
        return
    ahead: deque[Future[PageBatch]] = deque()
    with worker_pool(workers, partial(_start_worker, address)) as pool:
        for group in groups:
            ahead.append(pool.submit(_read_in_worker, str(root), group))
            if len(ahead) > 2 * workers:
                yield await asyncio.wrap_future(ahead.popleft())
        while ahead:
            yield await asyncio.wrap_future(ahead.popleft())


_worker_builder: list[BatchBuilder] = []


def _read_in_worker(root: str, resources: Sequence[Resource]) -> PageBatch:
    return _read_batch(root, resources, *_worker_builder)


def _start_worker(address: Address) -> None:
    _worker_builder.append(BatchBuilder(address))
