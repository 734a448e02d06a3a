"""Reads a folder's pages, in a pool of processes when there are enough of them."""

import asyncio
import codecs
import gc
import io
import multiprocessing
import multiprocessing.connection
import os
import signal
import stat
import threading
from collections import deque
from collections.abc import AsyncIterator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from weblinks.core.errors import UserError
from weblinks.core.extract import read_page, read_stylesheet
from weblinks.core.resources import Resource, Role
from weblinks.core.targets import Address
from weblinks.core.urls import disk_name
from weblinks.inventory.batching import BatchBuilder
from weblinks.items import PageBatch

MAX_PAGE_BYTES = 64 * 1024 * 1024
# Without O_NONBLOCK, opening a FIFO waits for a writer.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_SMALL_BATCH, _LARGE_BATCH = 1_000_000, 4_000_000  # bytes of HTML
_PAGE_OVERHEAD = 5_000  # what a page costs besides its size, in bytes of HTML
_BATCHES_WORTH_A_POOL = 4
_MAX_WORKERS = 8  # the one process that writes the store keeps up with no more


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
    workers = min(_cores(), _MAX_WORKERS)
    groups = list(_groups(resources, workers))
    if workers < 2 or len(groups) < _BATCHES_WORTH_A_POOL:
        builder = BatchBuilder(address)
        for group in groups:
            yield _read_batch(str(root), group, builder)
        return
    pool = ProcessPoolExecutor(min(workers, len(groups)), initializer=_start_worker, initargs=(address,))
    ahead: deque[Future[PageBatch]] = deque()
    try:
        for group in groups:
            ahead.append(pool.submit(_read_in_worker, str(root), group))
            if len(ahead) > 2 * workers:
                yield await asyncio.wrap_future(ahead.popleft())
        while ahead:
            yield await asyncio.wrap_future(ahead.popleft())
    except BrokenProcessPool:
        raise UserError("A worker process died, perhaps for lack of memory. The store is as it was.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _groups(resources: Sequence[Resource], workers: int) -> Iterator[Sequence[Resource]]:
    """Large batches cost less to pass on; small ones at the end let the workers finish together."""
    sizes = [resource.size + _PAGE_OVERHEAD for resource in resources]
    left, start, size = sum(sizes), 0, 0
    for end, page_size in enumerate(sizes, 1):
        size += page_size
        if size >= min(max(left // (4 * workers), _SMALL_BATCH), _LARGE_BATCH) or end == len(sizes):
            yield resources[start:end]
            left, start, size = left - size, end, 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_worker_builder: list[BatchBuilder] = []


def _read_in_worker(root: str, resources: Sequence[Resource]) -> PageBatch:
    return _read_batch(root, resources, *_worker_builder)


def _start_worker(address: Address) -> None:
    _worker_builder.append(BatchBuilder(address))
    # Ctrl-C is for the parent to handle, whose handlers a forked worker has inherited.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()
    gc.set_threshold(1_000_000)  # reading makes next to no cycles
    bytes(30_000_000)  # once it has freed a block this large, glibc stops giving each page's memory back to the kernel
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        multiprocessing.connection.wait([parent.sentinel])
        os._exit(1)
