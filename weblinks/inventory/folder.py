"""A scan of a folder, as the items that write it."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from weblinks import __version__
from weblinks.config import Config
from weblinks.core.errors import UserError
from weblinks.core.formats.table import READ_ROLES
from weblinks.core.site.hosting import Hosting
from weblinks.core.site.includes import Inclusions
from weblinks.core.site.redirects import Redirector
from weblinks.core.site.scripts import NamedFiles, small_scripts
from weblinks.core.text import decode
from weblinks.core.urls.targets import FolderAddress
from weblinks.core.urls.whatwg import disk_name
from weblinks.inventory.documentation import documentation_in
from weblinks.inventory.list_folder import list_site
from weblinks.inventory.read_bytes import Unreadable, page_bytes
from weblinks.inventory.recording import ScanRecorder, take_store
from weblinks.inventory.server_files import ServedFolder
from weblinks.inventory.site_filter import SiteFilter
from weblinks.items import ScanFinished, ScanStarted
from weblinks.store.inventory.scan import next_spelling_id, stored_stamps
from weblinks.store.inventory.site import StoredSite

if TYPE_CHECKING:
    from weblinks.inventory.reader_pool import ReaderPool

Progress = Callable[[int, int], None]  # told how much is done, and of how much


def scan_folder(config: Config, progress: Progress, say: Callable[[str], None], *, moved: bool = False) -> None:
    """Scans the folder into the store, as the `site` spider does, but without loading Scrapy."""
    with ExitStack() as held:
        scan = FolderScan(config, held)
        run = take_store(config, scan.site, held, say, moved=moved)
        for item in scan.items(progress):
            if isinstance(item, ScanStarted):
                recorder = ScanRecorder(item, scan.site, run)
            recorder.take(item)


class FolderScan:
    """Lists a site's folder, and then reads the pages that have changed. `held` keeps its workers."""

    def __init__(self, config: Config, held: ExitStack) -> None:
        if (root := config.root) is None:
            raise UserError(
                "No site is named. Give its folder or its URL, or go to the folder of a weblinks.toml that has it."
            )
        self.root, self.config, self.site = root, config, StoredSite(root, config.base_url, paths=config.paths)
        self._address = FolderAddress(config.base_url, config.other_names)
        self._held, self._has_started_readers = held, False
        self._inclusions: dict[str, Inclusions] = {}
        self._documentation = documentation_in(root, config)
        if self._documentation:
            self.listing = self._documentation.listing
            self.reading = repr((__version__, self._documentation.address.from_top("")))
        else:
            self.listing = list_site(SiteFilter(root, config), when_large=self._start_readers)
            self._served = ServedFolder(root, config, self.listing)
            self.listing.resources, self._inclusions = self._served.resources, self._served.inclusions
            self.reading = repr((__version__, config.base_url, config.other_names))

    @cached_property
    def _readers(self) -> "ReaderPool":
        from weblinks.inventory.reader_pool import ReaderPool  # a rescan that finds no change needs no parser

        address = self._documentation.address if self._documentation else self._address
        return self._held.enter_context(closing(ReaderPool(self.root, address)))

    def _start_readers(self) -> None:
        self._readers.start()
        self._has_started_readers = True

    def items(self, progress: Progress) -> Iterator[object]:
        """Needs the open store, which knows the pages that need not be read again."""
        stamps = stored_stamps(self.reading)
        pages = [each for each in self.listing.resources if each.role in READ_ROLES]
        unchanged = {each.path for each in pages if each.stamp and each.stamp == stamps.get(each.path)}
        yield self._started(unchanged)
        done = len(unchanged)
        changed = [each for each in pages if each.path not in unchanged]
        is_needed = changed or self._has_started_readers  # reading ends them, even if there is nothing to read
        for batch in self._readers.read(changed, next_spelling_id(), self._inclusions) if is_needed else ():
            yield batch
            done += len(batch.pages)
            progress(done, len(pages))
        yield ScanFinished()

    def _started(self, unchanged: set[str]) -> ScanStarted:
        config, listing = self.config, self.listing
        if self._documentation:  # Its links lead to files that are not listed, so no earlier judgement stands.
            hosting, judging = self._documentation.hosting(), os.urandom(16).hex()
            return ScanStarted(listing.resources, unchanged, self.reading, hosting, listing.problems, judging)
        served, problems = self._served, listing.problems
        server, rules = served.server, served.redirect_rules()
        named = NamedFiles(listing.resources)
        scripts = {path: named.in_script(path, text) for path, text in self._script_texts()}
        hosting = Hosting(server.serve, config.entry_pages, bool(config.base_url), scripts, listed=server.listed)
        if rules:
            redirector = Redirector(rules, server.serve, self._address)
            hosting = hosting._replace(serve=redirector.serve, fragment_given=redirector.fragment_given)
            scripts["_redirects"] = [file for _, _, file in redirector.destinations() if file]
            problems = problems + redirector.dead_ends()
        settings = (config.index_files, config.extensionless, config.ignore_case, config.entry_pages)
        judging = repr((settings, rules, server.indexing, scripts, listing.loops, problems))
        digest = hashlib.sha256(judging.encode()).hexdigest()
        return ScanStarted(listing.resources, unchanged, self.reading, hosting, problems, digest)

    def _script_texts(self) -> Iterator[tuple[str, str]]:
        for path in small_scripts(self.listing.resources):
            with suppress(Unreadable):
                yield path, decode(page_bytes(self.root / disk_name(path))).content
