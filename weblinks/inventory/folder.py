"""A scan of a folder, as the items that write it."""

import hashlib
import os
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import orjson

from weblinks import __version__
from weblinks.config import Config
from weblinks.core.cross_references import MANIFEST, SITE_MANIFEST, WORKING, is_cross_reference
from weblinks.core.errors import UserError
from weblinks.core.globs import PathGlobs
from weblinks.core.hosting import Hosting, StaticServer
from weblinks.core.redirects import Redirect, Redirector, htaccess_rules, redirects_file_rules
from weblinks.core.resources import Role, is_tester_page, role_of
from weblinks.core.scripts import files_named, small_scripts
from weblinks.core.targets import FolderAddress
from weblinks.core.text import decode
from weblinks.core.urls import disk_name, site_name
from weblinks.inventory.files import Unreadable, page_bytes
from weblinks.inventory.listing import list_site
from weblinks.inventory.reading import read_all
from weblinks.items import ScanFinished, ScanStarted
from weblinks.store.scan import next_spelling_id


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


class FolderScan:
    def __init__(self, root: Path, config: Config) -> None:
        self.root, self.config = root, config
        self._output = self._inside(config.output) + "/"
        self._store = self._inside(config.db)
        self._on_disk = _OnDisk(root)
        self._excluded = PathGlobs(config.exclude)
        self._reports: set[str] = set()  # the files of those that share a folder with the site's own pages
        self._address = FolderAddress(config.base_url, config.other_names)
        self.listing = list_site(root, self._is_aside, self._is_private)
        self.reading = repr((__version__, config.base_url, config.other_names))

    def _inside(self, path: Path) -> str:
        """Our own file's path in the site. One outside it gets a path that nothing in the site has."""
        real, root = Path(os.path.realpath(path)), self.root.resolve()
        return site_name(real.relative_to(root).as_posix()) if real.is_relative_to(root) else "/"

    def _is_private(self, path: str) -> bool:
        is_store = path.startswith(self._store) and path[len(self._store) :][:1] in ("", "-", ".")
        return is_store or path == ".git" or path.endswith("/.git")

    def _is_aside(self, path: str) -> bool:
        is_hidden = path.startswith(".") or "/." in path
        if is_hidden and (not self.config.dot_files or self._is_ours(path)):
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

    async def items(self, stamps: Mapping[str, str], progress: Callable[[int, int], None]) -> AsyncIterator[object]:
        """Reads only the pages whose stamp is not the one in `stamps`."""
        pages = [each for each in self.listing.resources if each.role in (Role.PAGE, Role.STYLESHEET)]
        unchanged = {each.path for each in pages if each.stamp and each.stamp == stamps.get(each.path)}
        yield self._started(unchanged)
        done = len(unchanged)
        changed = [each for each in pages if each.path not in unchanged]
        async for batch in read_all(self.root, self._address, changed, next_spelling_id()):
            yield batch
            done += len(batch.pages)
            progress(done, len(pages))
        yield ScanFinished()

    def _started(self, unchanged: set[str]) -> ScanStarted:
        config, listing = self.config, self.listing
        files = {each.path for each in listing.resources}
        rules = self._redirect_rules(files) if config.redirects else []
        server = StaticServer(files, config.index_files, listing.loops, config.extensionless)
        scripts = files_named(self._script_texts(), listing.resources)
        hosting = Hosting(server.serve, config.entry_pages, bool(config.base_url), scripts)
        if rules:
            redirector = Redirector(rules, server.serve, self._address)
            hosting = hosting._replace(serve=redirector.serve, gives_fragment=redirector.gives_fragment)
        settings = (config.index_files, config.extensionless, config.entry_pages)
        judging = repr((settings, rules, scripts, listing.loops, listing.problems))
        digest = hashlib.sha256(judging.encode()).hexdigest()
        return ScanStarted(listing.resources, unchanged, self.reading, hosting, listing.problems, digest)

    def _script_texts(self) -> Iterator[tuple[str, str]]:
        for path in small_scripts(self.listing.resources):
            with suppress(Unreadable):
                yield path, self._text_of(path)

    def _redirect_rules(self, files: set[str]) -> list[Redirect]:
        """In the order in which they are tried: the deepest folder's first."""
        rules: list[Redirect] = []
        for path in sorted((each for each in files if each.endswith(".htaccess")), key=lambda p: (-p.count("/"), p)):
            folder, slash, name = path.rpartition("/")
            if name == ".htaccess":
                rules += htaccess_rules(self._rules_text(path), folder + slash, self._address)
        if "_redirects" in files:
            rules += redirects_file_rules(self._rules_text("_redirects"), self._address)
        return rules

    def _text_of(self, path: str) -> str:
        return decode(page_bytes(self.root / disk_name(path))).content

    def _rules_text(self, path: str) -> str:
        try:
            return site_name(self._text_of(path))
        except Unreadable as error:
            mend = "Make it readable, or set redirects = false"
            raise UserError(f"The redirects in {self.root / path} cannot be read: {error}. {mend}.") from None
