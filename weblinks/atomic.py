"""Writes a file so that at any instant it is wholly old or wholly new. Every file that we write goes through here.

The new bytes go into a temporary file beside the old one, since only there is a rename atomic.
"""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

_RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def write_file(path: Path, data: bytes) -> None:
    """Creates or replaces a file. A device or a pipe, such as /dev/stdout, cannot be replaced and is written to."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    with replacing(path) as temporary:
        temporary.write_bytes(data)


def write_generated(files: Mapping[Path, bytes]) -> None:
    """Writes many files, and makes their folders. They can be made again, so it does not wait for the disk."""
    for folder in {path.parent for path in files}:
        folder.mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        with replacing(path, flush=False) as temporary, temporary.open("ab") as file:  # ext4 flushes after "wb"
            file.write(data)


@contextmanager
def replacing(path: Path, *, like: Path | None = None, flush: bool = True) -> Iterator[Path]:
    """Yields an empty file to fill, which takes the place of `path` if the block ends well.

    It gets the permissions of `like`, or else of the file that it replaces. A symbolic link is written through.
    """
    real = Path(os.path.realpath(path)) if os.path.islink(path) else path
    exists = os.path.exists(real)
    model = like or (real if exists else None)
    temporary = real.with_name(f".weblinks-{os.urandom(8).hex()}.tmp")
    with blaming(path):
        if exists and not os.access(real, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        try:
            temporary.touch(0o600 if model else 0o666, exist_ok=False)
            yield temporary
            if flush:  # without this, a power cut could keep the rename and lose the bytes
                with temporary.open("rb+") as file:
                    os.fsync(file.fileno())
            if model:
                copy_permissions(model, temporary)
            rename(temporary, real)
        except BaseException:
            with suppress(OSError):
                temporary.unlink()
            raise


def rename(staged: str | Path, path: str | Path) -> None:
    """Puts a file in the place of another. It tries for a moment, since virus scanners and OneDrive hold files."""
    for pause in _RETRY_SECONDS:
        try:
            return os.replace(staged, path)
        except PermissionError:
            time.sleep(pause)
    return os.replace(staged, path)


def copy_permissions(model: str | Path, path: str | Path) -> None:
    """Copies the owner, mode, access list and extended attributes, as far as the system lets us."""
    status = os.stat(model)
    if sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away
            os.chown(path, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
    _copy_attributes(os.fspath(model), os.fspath(path))
    os.chmod(path, stat.S_IMODE(status.st_mode))


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Makes an error name the user's file, not our temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


if sys.platform == "win32":

    def _copy_attributes(model: str, path: str) -> None:
        import ctypes

        security, access_list, size = ctypes.windll.advapi32, 4, ctypes.c_ulong()
        security.GetFileSecurityW(model, access_list, None, 0, ctypes.byref(size))
        descriptor = ctypes.create_string_buffer(size.value)
        if security.GetFileSecurityW(model, access_list, descriptor, size, ctypes.byref(size)):
            security.SetFileSecurityW(path, access_list, descriptor)

elif sys.platform == "darwin":

    def _copy_attributes(model: str, path: str) -> None:
        import ctypes

        access_list, extended_attributes = 1, 4
        ctypes.CDLL(None).copyfile(os.fsencode(model), os.fsencode(path), None, access_list | extended_attributes)

else:

    def _copy_attributes(model: str, path: str) -> None:
        """Linux keeps an access list as an extended attribute. A new file may have inherited one from its folder."""
        with _unless_refused():
            names = os.listxattr(model)
            for name in {*names, *os.listxattr(path)}:
                with _unless_refused():
                    if name in names:
                        os.setxattr(path, name, os.getxattr(model, name))
                    else:
                        os.removexattr(path, name)

    @contextmanager
    def _unless_refused() -> Iterator[None]:
        """Some disks have no attributes, and only root may set some. A full disk is still an error."""
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOTSUP, errno.EPERM, errno.EACCES, errno.ENODATA, errno.EINVAL):
                raise
