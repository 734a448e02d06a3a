"""Times a command as a whole process, start-up included."""

import contextlib
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

from tests.support.project import environment

FINE = (0, 1)  # findings are no failure
Size = Callable[[psutil.Process], int]


def resident(process: psutil.Process) -> int:
    """Memory that processes share counts once for each."""
    return process.memory_info().rss


def proportional(process: psutil.Process) -> int:
    """Memory that processes share is divided among them. Linux only, and asking slows the process down."""
    return process.memory_full_info().pss


def seconds(command: Sequence[object], folder: Path, *, fine: Sequence[int] = FINE) -> float:
    return measured(command, folder, fine=fine, memory=None)[0]


def measured(
    command: Sequence[object], folder: Path, *, fine: Sequence[int] = FINE, memory: Size | None = resident
) -> tuple[float, int]:
    """Seconds, and the most megabytes that the process and its workers held together."""
    peak, ended = [0], threading.Event()
    with tempfile.TemporaryFile() as messages:
        started = time.perf_counter()
        words = list(map(str, command))
        process = subprocess.Popen(words, cwd=folder, env=environment(), stdout=subprocess.DEVNULL, stderr=messages)
        if memory:
            threading.Thread(
                target=_watch, args=(psutil.Process(process.pid), memory, peak, ended), daemon=True
            ).start()
        status = process.wait()
        took = time.perf_counter() - started
        ended.set()
        if status not in fine:
            messages.seek(0)
            raise SystemExit(f"{' '.join(words)} ended with status {status}: {messages.read()[-500:].decode()}")
    return took, peak[0] // 10**6


def _watch(process: psutil.Process, size: Size, peak: list[int], ended: threading.Event) -> None:
    while not ended.wait(0.1):
        with contextlib.suppress(psutil.Error):
            peak[0] = max(peak[0], sum(map(size, (process, *process.children(True)))))
