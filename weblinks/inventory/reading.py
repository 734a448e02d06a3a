"""Reads a folder's pages, in a pool of processes when there are enough of them."""

import asyncio
import codecs
import os
from collections import deque
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import count
from pathlib import Path

import turbohtml

from weblinks.core.extract import Document, parse_page, read_stylesheet, read_tree
from weblinks.core.resources import Resource, Role
from weblinks.core.targets import Address
from weblinks.core.urls import disk_name
from weblinks.inventory.batching import BatchBuilder
from weblinks.inventory.files import Unreadable, contents_of
from weblinks.inventory.workers import SharedCount, groups_of, shared_out, worker_pool
from weblinks.items import PageBatch

_HANDFUL = 500_000  # bytes of HTML whose trees fit in the processor's cache, in at most 100 files


def _read_batch(root: str, resources: Sequence[Resource], builder: BatchBuilder) -> PageBatch:
    for handful in groups_of(resources, lambda _: _HANDFUL):
        _read_in_steps(root, handful, builder)
    return builder.take()


def _read_in_steps(root: str, resources: Sequence[Resource], builder: BatchBuilder) -> None:
    """Each step is taken for all before the next: with its code in the processor's caches, a scan is a sixth faster."""
    contents = contents_of([os.path.join(root, disk_name(each.path)) for each in resources])
    trees = [
        parse_page(content, xml=path.lower().endswith(".xhtml"))
        if role == Role.PAGE and isinstance(content, bytes)
        else None
        for (path, role, _, _), content in zip(resources, contents, strict=True)
    ]
    documents = list(map(_document, contents, trees))
    for (path, role, _, _), document in zip(resources, documents, strict=True):
        if isinstance(document, Unreadable):
            builder.add_unreadable(path, str(document))
        else:
            builder.add(path, document, has_anchors=role == Role.PAGE)


def _document(content: bytes | Unreadable, tree: turbohtml.Document | None) -> Document | Unreadable:
    if isinstance(content, Unreadable):
        return content
    document = read_stylesheet(content) if tree is None else read_tree(tree)
    if document.hrefs or document.anchors or not _is_binary(content):
        return document
    return Unreadable("binary data, or UTF-16 without a byte order mark")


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
