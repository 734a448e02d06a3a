"""Looks a path up as a plain, case-sensitive static server would."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

_SLASHES = re.compile("/{2,}")


@dataclass(frozen=True)
class StaticServer:
    files: Container[str]
    index_files: Sequence[str]
    loops: Mapping[str, str]  # a symlink to a folder above it, and that folder; each ends in `/` or is empty

    def serve(self, asked: str) -> str | None:
        """The file that answers a request for `asked`, or None for a 404."""
        if asked in self.files:
            return asked
        path = self._unlooped(_SLASHES.sub("/", asked).lstrip("/"))
        folder = self._unlooped(path + "/") if path and not path.endswith("/") else path
        candidates = (path, *(folder + name for name in self.index_files))
        return next((each for each in candidates if each in self.files), None)

    def _unlooped(self, path: str) -> str:
        while link := next((each for each in self.loops if path.startswith(each)), None):
            path = self.loops[link] + path[len(link) :]
        return path
