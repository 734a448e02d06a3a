"""Applies patches to files and cells, so that at any instant each is wholly old or wholly new."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from weblinks import atomic
from weblinks.core.edits import digest
from weblinks.sources.source import has_no_links
from weblinks.store.sources import databases
from weblinks.store.sources.cells import CellAddress
from weblinks.store.sources.databases import Database
from weblinks.store.sources.journal import Change

_BATCH = 100  # files that are open at once, to be flushed together
_FLUSHING_THREADS = 50  # a disk takes about as long to flush many files together as to flush one


class Applied(NamedTuple):
    files: int  # that were changed
    cells: int
    misfits: list[Change]  # neither as the patch expects nor as it would leave them, and so not touched


def apply(changes: Sequence[Change], *, dry_run: bool = False) -> Applied:
    """What is already as its patch would leave it is passed over, so a run that was cut short can be repeated."""
    files = [each for each in changes if not each.cell]
    changed_files, misfits = 0, []
    with ThreadPoolExecutor(_FLUSHING_THREADS) as pool:
        for start in range(0, len(files), _BATCH):
            batch = files[start : start + _BATCH]
            count, left = _try_files(batch) if dry_run else _patch_files(batch, pool)
            changed_files += count
            misfits += left
    changed_cells = 0
    for database, by_cell in by_database(changes).items():
        patches = [(cell, change.patch) for cell, change in by_cell.items()]
        count, refused = (
            databases.patch(database, patches, dry_run=dry_run)
            if database.exists and has_no_links(database.path)
            else (0, list(by_cell))
        )
        changed_cells += count
        misfits += [by_cell[cell] for cell in refused]
    return Applied(changed_files, changed_cells, misfits)


def by_database(changes: Iterable[Change]) -> dict[Database, dict[CellAddress, Change]]:
    found: dict[Database, dict[CellAddress, Change]] = {}
    for change in changes:
        if change.cell:
            found.setdefault(Database(change.path, change.cell.connection), {})[change.cell] = change
    return found


def remove_temporaries(changes: Iterable[Change]) -> None:
    for change in changes:
        with suppress(OSError):
            _temporary(change.path).unlink()


def _temporary(path: Path) -> Path:
    """It lies beside the file, since only there is a rename atomic, and its name is always short."""
    return path.with_name(f".weblinks-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}.tmp")


class _Staged(NamedTuple):
    change: Change
    original: os.stat_result
    temporary: Path
    file: BinaryIO


def _try_files(batch: Sequence[Change]) -> tuple[int, list[Change]]:
    found = [
        (each, has_no_links(each.path) and _status(each.path) and digest(each.path.read_bytes())) for each in batch
    ]
    misfits = [change for change, now in found if now not in (change.patch.before, change.patch.after)]
    return sum(now == change.patch.before for change, now in found), misfits


def _patch_files(batch: Sequence[Change], pool: ThreadPoolExecutor) -> tuple[int, list[Change]]:
    """Gives the number changed, and the misfits."""
    try:
        with ExitStack() as open_files:
            staged, misfits = _stage(batch, open_files)
            _each(pool, _flush, staged)
        done = _each(pool, _put_in_place, staged)
        edited = [each.change for each, replaced in zip(staged, done, strict=True) if not replaced]
    except BaseException:
        remove_temporaries(batch)
        raise
    return len(staged) - len(edited), misfits + edited


def _each(pool: ThreadPoolExecutor, step: Callable[[_Staged], object], staged: list[_Staged]) -> list[object]:
    """A failure is raised only when all have ended, so that nothing is cleared away under a thread."""
    futures = [pool.submit(step, each) for each in staged]
    wait(futures)
    return [each.result() for each in futures]


def _stage(batch: Sequence[Change], open_files: ExitStack) -> tuple[list[_Staged], list[Change]]:
    """The paths of changes had no symbolic links, so one that has appeared since may lead anywhere."""
    folders = {folder for folder in {each.path.parent for each in batch} if has_no_links(folder)}
    staged, misfits = [], []
    for change in batch:
        path, patch, _ = change
        original = _status(path) if path.parent in folders else None
        data = path.read_bytes() if original else b""
        found = original and digest(data)
        if original and found == patch.before:
            temporary = _temporary(path)
            with atomic.blaming(path):
                file = open(temporary, "xb", opener=_for_our_eyes_only)  # noqa: SIM115
                open_files.callback(_close, file)
                file.write(patch.applied_to(data))
                file.flush()
            staged.append(_Staged(change, original, temporary, file))
        elif found != patch.after:
            misfits.append(change)
    return staged, misfits


def _flush(staged: _Staged) -> None:
    """Without this, a power cut could keep the rename and lose the bytes."""
    with atomic.blaming(staged.change.path):
        os.fsync(staged.file.fileno())


def _put_in_place(staged: _Staged) -> bool:
    """Unless someone saved the file while its batch was flushed."""
    (path, _, _), original, temporary, _ = staged
    with atomic.blaming(path):
        now = _status(path)
        if not now or (now.st_mtime_ns, now.st_size) != (original.st_mtime_ns, original.st_size):
            temporary.unlink()
            return False
        atomic.copy_permissions(path, temporary)
        atomic.rename(temporary, path)
    return True


def _status(path: Path) -> os.stat_result | None:
    """Returns none for what is no plain file."""
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _for_our_eyes_only(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)


def _close(file: BinaryIO) -> None:
    """After a failed write, closing fails in the same way, and would hide the error that names the file."""
    with suppress(OSError):
        file.close()
