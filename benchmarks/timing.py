"""Times a command as a whole process, start-up included."""

import contextlib
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from tests.support.project import environment

FINE = (0, 1)  # findings are no failure


def seconds(command: Sequence[object], folder: Path, *, fine: Sequence[int] = FINE) -> float:
    return measured(command, folder, fine=fine, memory=False)[0]


def measured(
    command: Sequence[object], folder: Path, *, fine: Sequence[int] = FINE, memory: bool = True
) -> tuple[float, int]:
    """Seconds, and the most megabytes that the process and its workers held together."""
    peak, ended = [0], threading.Event()
    with tempfile.TemporaryFile() as messages:
        started = time.perf_counter()
        words = list(map(str, command))
        process = subprocess.Popen(words, cwd=folder, env=environment(), stdout=subprocess.DEVNULL, stderr=messages)
        if memory:
            threading.Thread(target=_watch, args=(psutil.Process(process.pid), peak, ended), daemon=True).start()
        status = process.wait()
        took = time.perf_counter() - started
        ended.set()
        if status not in fine:
            messages.seek(0)
            raise SystemExit(f"{' '.join(words)} ended with status {status}: {messages.read()[-500:].decode()}")
    return took, peak[0] // 10**6


def _watch(process: psutil.Process, peak: list[int], ended: threading.Event) -> None:
    """Resident sizes are added up, so memory that processes share counts once for each."""
    while not ended.wait(0.1):
        with contextlib.suppress(psutil.Error):
            peak[0] = max(peak[0], sum(each.memory_info().rss for each in (process, *process.children(True))))
