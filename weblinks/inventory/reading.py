"""Reads a folder's pages, in a pool of processes when there are enough of them."""

import asyncio
import codecs
import os
import stat
from collections import deque
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import count
from pathlib import Path

from weblinks.core.extract import parse_page, read_stylesheet, read_tree
from weblinks.core.resources import Resource, Role
from weblinks.core.targets import Address
from weblinks.core.urls import disk_name
from weblinks.inventory.batching import BatchBuilder
from weblinks.inventory.workers import SharedCount, groups_of, shared_out, worker_pool
from weblinks.items import PageBatch

MAX_PAGE_BYTES = 64 * 1024 * 1024
_HANDFUL = 500_000  # bytes of HTML whose trees fit in the processor's cache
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
            return b"".join(iter(partial(os.read, descriptor, status.st_size + 1), b""))
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Unreadable(error.strerror) from error


def _read_batch(root: str, resources: Sequence[Resource], builder: BatchBuilder) -> PageBatch:
    for handful in groups_of(resources, lambda _: _HANDFUL):
        _read_in_steps(root, handful, builder)
    return builder.take()


def _read_in_steps(root: str, resources: Sequence[Resource], builder: BatchBuilder) -> None:
    """Each step is taken for all before the next: with its code in the processor's caches, a scan is a sixth faster."""
    contents: dict[Resource, bytes] = {}
    causes: dict[Resource, str] = {}
    for each in resources:
        try:
            contents[each] = page_bytes(os.path.join(root, disk_name(each.path)))
        except Unreadable as error:
            causes[each] = str(error)
    trees = {
        each: parse_page(data, xml=each.path.lower().endswith(".xhtml"))
        for each, data in contents.items()
        if each.role == Role.PAGE
    }
    documents = {
        each: read_tree(trees[each]) if each in trees else read_stylesheet(contents[each]) for each in contents
    }
    for each in resources:
        if each in causes:
            builder.add_unreadable(each.path, causes[each])
        elif documents[each].hrefs or documents[each].anchors or not _is_binary(contents[each]):
            builder.add(each.path, documents[each], has_anchors=each in trees)
        else:
            builder.add_unreadable(each.path, "binary data, or UTF-16 without a byte order mark")


def _is_binary(data: bytes) -> bool:
    return b"\0" in data[:1024] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


async def read_all(
    root: Path, address: Address, resources: Sequence[Resource], first_id: int
) -> AsyncIterator[PageBatch]:
    """Yield batches in the order of `resources`, whichever worker is done first. Spellings count from `first_id`."""
    groups, workers = shared_out(resources)
    if not workers:
        builder = BatchBuilder(address, count(first_id))
        for group in groups:
            yield _read_batch(str(root), group, builder)
        return
    ahead: deque[Future[PageBatch]] = deque()
    with worker_pool(workers, partial(_start_worker, address, SharedCount(first_id), workers)) as pool:
        for group in groups:
            ahead.append(pool.submit(_read_in_worker, str(root), group))
            if len(ahead) > 2 * workers:
                yield await asyncio.wrap_future(ahead.popleft())
        while ahead:
            yield await asyncio.wrap_future(ahead.popleft())


_worker_builder: list[BatchBuilder] = []


def _read_in_worker(root: str, resources: Sequence[Resource]) -> PageBatch:
    return _read_batch(root, resources, *_worker_builder)


def _start_worker(address: Address, spelling_ids: SharedCount, workers: int) -> None:
    _worker_builder.append(BatchBuilder(address, iter(spelling_ids), workers))
