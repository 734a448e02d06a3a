"""Patterns for paths in a site."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase


class PathGlobs:
    """The paths that match any of some patterns, or lie in a folder that does.

    `*`, `?` and `[a-z]` stay within a name, and `**` stands for any number of folders. A pattern with a wildcard and
    no folder, like `*.bak`, holds at any depth. A name with such characters in it also matches itself.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        self._literals: set[tuple[str, ...]] = set()
        self._globs: list[tuple[str, ...]] = []
        for pattern in patterns:
            slashed = pattern.strip().replace("\\", "/")
            names = tuple(name for name in slashed.split("/") if name not in ("", "."))
            if slashed:
                self._literals.add(names)
            if re.search(r"[*?[]", slashed):
                self._globs.append(names if "/" in slashed.rstrip("/") else ("**", *names))

    def __bool__(self) -> bool:
        return bool(self._literals)

    def __contains__(self, path: str) -> bool:
        if not self._literals:
            return False
        names = tuple(path.rstrip("/").split("/"))
        if any(names[:length] in self._literals for length in range(len(names) + 1)):
            return True
        return any(_begins(names, glob) for glob in self._globs)


def _begins(names: tuple[str, ...], glob: tuple[str, ...]) -> bool:
    if not glob:
        return True
    if glob[0] == "**":
        return any(_begins(names[start:], glob[1:]) for start in range(len(names)))
    return bool(names) and fnmatchcase(names[0], glob[0]) and _begins(names[1:], glob[1:])
