"""Reads a folder's pages, in a pool of processes when there are enough of them."""

import asyncio
import codecs
import os
from collections import deque
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path

import turbohtml

from weblinks.core.extract import Document, read_stylesheet, read_tree
from weblinks.core.fragments import note_includes
from weblinks.core.parsing import parse_page
from weblinks.core.resources import Resource, Role, is_xml
from weblinks.core.targets import Address
from weblinks.core.urls import disk_name
from weblinks.inventory.batching import BatchBuilder
from weblinks.inventory.files import Unreadable, contents_of
from weblinks.inventory.workers import SharedCount, groups_of, most_workers, shared_out, worker_pool
from weblinks.items import PageBatch

_HANDFUL = 500_000  # bytes of HTML whose trees fit in the processor's cache


class Readers:
    def __init__(self, root: Path, address: Address) -> None:
        self._root, self._address = str(root), address
        self._held = ExitStack()
        self._pool: tuple[ProcessPoolExecutor, SharedCount] | None = None

    def start(self) -> None:
        """Ahead of need: a forked worker then shares little memory with us, and a spawned one is ready in time."""
        if workers := most_workers():
            pool, _ = self._started(workers)
            for _task in range(workers):
                pool.submit(int)

    def close(self) -> None:
        self._held.close()

    async def read(self, resources: Sequence[Resource], first_id: int) -> AsyncIterator[PageBatch]:
        """Yields batches in the order of `resources`, and then closes. Spellings count from `first_id`."""
        groups, workers = shared_out(resources)
        with self._held:
            if not workers:
                builder = BatchBuilder(self._address, count(first_id))
                for group in groups:
                    yield _read_batch(self._root, group, builder)
                return
            pool, spelling_ids = self._pool or self._started(workers)
            spelling_ids.restart_at(first_id)
            ahead: deque[Future[PageBatch]] = deque()
            for group in groups:
                ahead.append(pool.submit(_read_in_worker, self._root, group))
                if len(ahead) > 2 * workers:
                    yield await asyncio.wrap_future(ahead.popleft())
            while ahead:
                yield await asyncio.wrap_future(ahead.popleft())

    def _started(self, workers: int) -> tuple[ProcessPoolExecutor, SharedCount]:
        spelling_ids = SharedCount()
        prepare = partial(_start_worker, self._address, spelling_ids, workers)
        self._pool = self._held.enter_context(worker_pool(workers, prepare)), spelling_ids
        return self._pool


def _read_batch(root: str, resources: Sequence[Resource], builder: BatchBuilder) -> PageBatch:
    for handful in groups_of(resources, lambda _: _HANDFUL):
        _read_in_steps(root, handful, builder)
    return builder.take()


def _read_in_steps(root: str, resources: Sequence[Resource], builder: BatchBuilder) -> None:
    """Each step is taken for all before the next: with its code in the processor's caches, a scan is a sixth faster."""
    contents = contents_of([os.path.join(root, disk_name(each.path)) for each in resources])
    trees = [
        parse_page(content, xml=is_xml(path)) if role == Role.PAGE and isinstance(content, bytes) else None
        for (path, role, _, _), content in zip(resources, contents, strict=True)
    ]
    documents = list(map(_document, resources, contents, trees))
    for (path, role, _, _), document in zip(resources, documents, strict=True):
        if isinstance(document, Unreadable):
            builder.add_unreadable(path, str(document))
        else:
            builder.add(path, document, has_anchors=role == Role.PAGE)


def _document(
    resource: Resource, content: bytes | Unreadable, tree: turbohtml.Document | None
) -> Document | Unreadable:
    if isinstance(content, Unreadable):
        return content
    document = read_stylesheet(content) if tree is None else read_tree(tree)
    if document.hrefs or document.anchors or not _is_binary(content):
        note_includes(document.anchors, resource.path, content)
        return document
    return Unreadable("binary data, or UTF-16 without a byte order mark")


def _is_binary(data: bytes) -> bool:
    return b"\0" in data[:1024] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


_worker_builder: list[BatchBuilder] = []


def _read_in_worker(root: str, resources: Sequence[Resource]) -> PageBatch:
    return _read_batch(root, resources, *_worker_builder)


def _start_worker(address: Address, spelling_ids: SharedCount, workers: int) -> None:
    _worker_builder.append(BatchBuilder(address, iter(spelling_ids), workers))
