"""Which of a folder's files are the site's, which are set aside, and which are private."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import orjson

from weblinks.config import Config
from weblinks.core.formats.table import Role, is_text, role_of
from weblinks.core.globs import PathGlobs
from weblinks.core.site.cross_references import MANIFEST, SITE_MANIFEST, WORKING, is_cross_reference
from weblinks.core.site.resources import is_tester_page
from weblinks.core.urls.whatwg import disk_name, site_name
from weblinks.inventory.read_bytes import Unreadable, page_bytes


class _OnDisk:
    """The site's files, for the few questions that arise while they are still being listed."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def __contains__(self, path: object) -> bool:
        return os.path.exists(os.path.join(self._root, disk_name(str(path))))


def _files_in(manifest: Path) -> set[str]:
    with suppress(Unreadable, ValueError, TypeError, AttributeError):
        return set[str]().union(*orjson.loads(page_bytes(manifest)).values())
    return set()


class SiteFilter:
    """Says which paths are private or set aside. A folder's path ends in `/`, and is asked before its files."""

    def __init__(self, root: Path, config: Config) -> None:
        self.root, self._dot_files = root, config.dot_files
        self._output = self._inside(config.output) + "/"
        self._store = self._inside(config.db)
        self._on_disk = _OnDisk(root)
        self._excluded = PathGlobs(config.exclude)
        self._texts = PathGlobs(config.texts) if config.texts else None
        self._reports: set[str] = set()  # the files of those that share a folder with the site's own pages

    def _inside(self, path: Path) -> str:
        """Returns our own file's path in the site. One outside it gets a path that nothing in the site has."""
        real, root = Path(os.path.realpath(path)), self.root.resolve()
        return site_name(real.relative_to(root).as_posix()) if real.is_relative_to(root) else "/"

    def is_private(self, path: str) -> bool:
        is_store = path.startswith(self._store) and path[len(self._store) :][:1] in ("", "-", ".")
        return is_store or path == ".git" or path.endswith("/.git")

    def role_of(self, path: str) -> Role:
        return Role.TEXT if self._texts and is_text(path) and path in self._texts else role_of(path)

    def is_aside(self, path: str, named: str = "") -> bool:
        """The dots in the start of the path that the user has `named` hide nothing."""
        is_hidden = "/." in "/" + path[len(named) :]
        if is_hidden and (not self._dot_files or self._is_ours(path)):
            return True
        if path.endswith("/") and (path == self._output or self._is_report_alone(path)):
            return True
        return path in self._reports or path in self._excluded

    def _is_report_alone(self, folder: str) -> bool:
        """A report that was published among the site's pages must not hide them, and their broken links."""
        if folder + MANIFEST not in self._on_disk:
            return False
        place = self.root / disk_name(folder)
        written = _files_in(place / MANIFEST)
        self._reports.update(folder + each for each in written)
        others = {site_name(each.relative_to(place).as_posix()) for each in place.rglob("*")} - written
        return not any(role_of(each) is Role.PAGE and not is_tester_page(each) for each in others)

    def _is_ours(self, path: str) -> bool:
        return is_cross_reference(path, self._on_disk) or path in self._written_beside or path == WORKING + "/"

    @cached_property
    def _written_beside(self) -> set[str]:
        """They include the cross references of pages that have gone since."""
        return _files_in(self.root / SITE_MANIFEST)
