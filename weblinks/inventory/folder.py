"""A scan of a folder, as the items that write it."""

import os
from collections.abc import AsyncIterator, Callable, Mapping
from pathlib import Path

from weblinks import __version__
from weblinks.config import Config
from weblinks.core.hosting import StaticServer
from weblinks.core.resources import Role
from weblinks.core.targets import FolderAddress
from weblinks.core.urls import site_name
from weblinks.inventory.listing import list_site
from weblinks.inventory.reading import read_all
from weblinks.items import ScanFinished, ScanStarted


class FolderScan:
    def __init__(self, root: Path, config: Config) -> None:
        self.root, self.config = root, config
        self._output = self._inside(config.output) + "/"
        self._store = self._inside(config.db)
        self.listing = list_site(root, self._is_aside, self._is_private)
        self.reading = repr((__version__, config.base_url))

    def _inside(self, path: Path) -> str:
        """Our own file's path in the site. One outside it gets a path that nothing in the site has."""
        real, root = Path(os.path.realpath(path)), self.root.resolve()
        return site_name(real.relative_to(root).as_posix()) if real.is_relative_to(root) else "/"

    def _is_private(self, path: str) -> bool:
        is_store = path.startswith(self._store) and path[len(self._store) :][:1] in ("", "-", ".")
        return is_store or path == ".git" or path.endswith("/.git")

    def _is_aside(self, path: str) -> bool:
        is_hidden = path.startswith(".") or "/." in path
        return path == self._output or (is_hidden and not self.config.dot_files)

    async def items(self, stamps: Mapping[str, str], progress: Callable[[int, int], None]) -> AsyncIterator[object]:
        """Reads only the pages whose stamp is not the one in `stamps`."""
        resources = self.listing.resources
        pages = [each for each in resources if each.role in (Role.PAGE, Role.STYLESHEET)]
        unchanged = {each.path for each in pages if each.stamp and each.stamp == stamps.get(each.path)}
        yield ScanStarted(resources, unchanged, self.reading)
        done = len(unchanged)
        changed = [each for each in pages if each.path not in unchanged]
        async for batch in read_all(self.root, FolderAddress(self.config.base_url), changed):
            yield batch
            done += len(batch.pages)
            progress(done, len(pages))
        server = StaticServer({each.path for each in resources}, self.config.index_files, self.listing.loops)
        judging = repr((self.config.index_files, self.listing.loops, self.listing.problems))
        yield ScanFinished(server.serve, self.listing.problems, judging)
