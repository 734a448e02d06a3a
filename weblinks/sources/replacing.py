"""Applies patches to files and cells, so that at any instant each is wholly old or wholly new."""

import hashlib
import os
import stat
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from weblinks.core.edits import digest
from weblinks.sources.source import has_no_links
from weblinks.store import cells
from weblinks.store.journal import Change

# A disk takes about as long to flush many files together as to flush one.
_FILES_AT_ONCE = 8


class Outcome(NamedTuple):
    files: int  # that were changed
    cells: int
    misfits: list[Change]  # neither as the patch expects nor as it would leave them, and so not touched


def apply(changes: Sequence[Change]) -> Outcome:
    """What is already as its patch would leave it is passed over, so a run that was cut short can be repeated."""
    files = [each for each in changes if not each.cell]
    pool = ThreadPoolExecutor(_FILES_AT_ONCE)
    try:
        results = list(pool.map(_patch_file, files))
    finally:
        pool.shutdown(cancel_futures=True)
    misfits = [change for change, result in zip(files, results, strict=True) if result is None]
    changed_cells = 0
    for path in dict.fromkeys(each.path for each in changes if each.cell):
        by_cell = {each.cell: each for each in changes if each.cell and each.path == path}
        patches = [(cell, change.patch) for cell, change in by_cell.items()]
        count, refused = cells.patch_cells(path, patches) if _is_in_place(path) else (0, list(by_cell))
        changed_cells += count
        misfits += [by_cell[cell] for cell in refused]
    return Outcome(results.count(True), changed_cells, misfits)


def remove_temporaries(changes: Iterable[Change]) -> None:
    """Those that a killed run left."""
    for change in changes:
        with suppress(FileNotFoundError, NotADirectoryError):
            _temporary(change.path).unlink()


def _temporary(path: Path) -> Path:
    """Beside the file, since only there is a rename atomic. The name is short, however long the file's is."""
    return path.with_name(f".weblinks-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}.tmp")


def _is_in_place(path: Path) -> bool:
    """The paths of changes have no symbolic links, so one that has appeared since may lead anywhere."""
    return path.is_file() and has_no_links(path)


def _patch_file(change: Change) -> bool | None:
    """Whether it was changed. None if the patch does not fit."""
    if not _is_in_place(change.path):
        return None
    data = change.path.read_bytes()
    found = digest(data)
    if found != change.patch.before:
        return False if found == change.patch.after else None
    _replace(change.path, change.patch.applied_to(data))
    return True


def _replace(path: Path, data: bytes) -> None:
    temporary, original = _temporary(path), path.stat()
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # else a power cut could keep the rename and lose the bytes
        if sys.platform != "win32":
            for owner in ((-1, original.st_gid), (original.st_uid, -1)):
                with suppress(OSError):  # only root may give a file away
                    os.chown(temporary, *owner)
        temporary.chmod(stat.S_IMODE(original.st_mode))
        temporary.replace(path)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error
