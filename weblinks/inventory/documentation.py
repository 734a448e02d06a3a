"""Documentation that is read as it stands in its repository, with no build.

Only the files that are to be judged are listed. What they link to is looked up on the disk, so that one file of a
large repository is audited as quickly as one of a small one.
"""

import os
import stat
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from weblinks import git
from weblinks.config import Config
from weblinks.core.errors import Unreadable, UserError
from weblinks.core.formats.table import (
    MARKDOWN,
    NOTEBOOK,
    PLAIN_TEXT,
    READ_ROLES,
    RST,
    UNKNOWN_FORMAT,
    Format,
    Role,
    format_of,
    is_text,
    role_of,
)
from weblinks.core.globs import PathGlobs
from weblinks.core.site.hosting import UNKNOWN, Hosting
from weblinks.core.site.resources import Resource, unreadable
from weblinks.core.urls.repository import RepositoryAddress
from weblinks.core.urls.whatwg import disk_name, site_name
from weblinks.inventory.list_folder import FolderListing, resource_at
from weblinks.inventory.read_bytes import page_bytes
from weblinks.inventory.site_filter import SiteFilter

# A theme's template or an example does not make a site of a folder that has no home page.
_TEXTS_A_STRAY_PAGE, _MOST_STRAY_PAGES = 5, 100


def documentation_in(root: Path, config: Config) -> "Documentation | None":
    """Returns None for a site of HTML, and for a folder that has no texts either."""
    if config.paths:
        return Documentation(root, config, _named_files(root, config))
    if not root.is_dir() or any((root / name).exists() for name in config.index_files if not is_text(name)):
        return None
    files, known, formats = [], [], Counter[Format]()
    for path in _files_under(root, "", SiteFilter(root, config)):
        files.append(path)
        if (form := format_of(path)) is not UNKNOWN_FORMAT or path.endswith("/"):
            known.append(path)
            formats[form] += 1
            if form.role is Role.PAGE and formats[form] > _MOST_STRAY_PAGES:
                return None
    pages = sum(count for form, count in formats.items() if form.role is Role.PAGE)
    if written := formats[MARKDOWN] + formats[RST] + formats[NOTEBOOK]:
        at_top = [path for path in known if "/" not in path]
        has_readme = any(path.lower().startswith("readme.") and is_text(path) for path in at_top)
        opens_with_text = has_readme and Role.PAGE not in map(role_of, at_top)
        is_documentation = written > pages if opens_with_text else written >= pages * _TEXTS_A_STRAY_PAGE
    else:  # Git may ignore the pages of a site, and not its robots.txt.
        is_documentation = formats[PLAIN_TEXT] > 0 and all(
            role_of(each.name) is not Role.PAGE for each in root.rglob("*")
        )
    return Documentation(root, config, _roles_in_folder(known), files) if is_documentation else None


def _roles_in_folder(paths: Iterable[str]) -> dict[str, Role]:
    """A file of another known format is listed only so that the summary can count it as unread."""
    known = (path for path in paths if format_of(path) is not UNKNOWN_FORMAT or path.endswith("/"))
    return {path: Role.TEXT if is_text(path) or path.endswith("/") else Role.FILE for path in known}


def _named_files(root: Path, config: Config) -> dict[str, Role]:
    files, excluded = dict[str, Role](), PathGlobs(config.exclude)
    for named in sorted(config.paths, key=Path.is_file):  # a file is read even if its folder would leave it unread
        path = site_name(Path(os.path.relpath(named.resolve(), root.resolve())).as_posix())
        if path in excluded:
            continue
        if named.is_file():
            files[path] = Role.TEXT if is_text(path) else role_of(path)
        elif named.is_dir():
            roles = _roles_in_folder(_files_under(named, "" if path == "." else path + "/", SiteFilter(root, config)))
            if Role.TEXT not in roles.values():
                raise UserError(f"There is no Markdown or other text in {named}. Name a site of HTML by itself.")
            files |= roles
        else:
            raise UserError(f"There is no file or folder {named}. Name those that are to be read.")
    return files


def _files_under(folder: Path, prefix: str, site_filter: SiteFilter) -> Iterator[str]:
    """Yields the files that are neither ignored by git nor set aside, and the folders that cannot be listed.

    `prefix` is the folder's path from the root.
    """
    real = folder.resolve()
    ask_git = cache(partial(git.ignored, real))  # outside a repository, only when a .gitignore turns up
    pending = [("", ask_git() if git.top_of(real) else None)]
    for inner, ignored_above in pending:
        try:
            entries = list(os.scandir(f"{folder}/{inner}"))
        except OSError:
            yield prefix + site_name(inner)
            continue
        names = [each.name + "/" if each.is_dir(follow_symlinks=False) else each.name for each in entries]
        if inner and (".git" in names or ".git/" in names):  # what git says of one repository stops at another
            ignored: set[str] | None = {inner + each for each in git.ignored(real / inner)}
        else:
            ignored = ask_git() if ignored_above is None and ".gitignore" in names else ignored_above
        above = prefix + site_name(inner)
        for name in names:
            path = above + site_name(name)
            if (ignored and inner + name in ignored) or name in (".git", ".git/") or site_filter.is_aside(path, prefix):
                continue
            if name[-1] == "/":
                pending.append((inner + name, ignored))
            else:
                yield path


class Documentation:
    """Holds the files to read, and answers their links as GitHub would. It remembers the folders that it has seen."""

    def __init__(self, root: Path, config: Config, roles: Mapping[str, Role], files: list[str] | None = None) -> None:
        """`files` are all that the root holds, if they are known."""
        self._root, self._config = root.resolve(), config
        self._top = git.top_of(self._root)
        self._depth = len(self._root.relative_to(self._top or self._root).parts)
        self.address = RepositoryAddress(site_name("/".join(self._root.parts[len(self._root.parts) - self._depth :])))
        self._names: dict[str, frozenset[str]] = {}
        self._files = None if self._depth else files
        self.listing = FolderListing()
        for path, role in sorted(roles.items()):
            self._list(path, role)

    def _list(self, path: str, role: Role) -> None:
        file = self._file(path)
        if role not in READ_ROLES:
            self.listing.resources.append(Resource(path, role.value, os.lstat(file).st_size))
            return
        try:
            # GitHub shows no text for a symlink, and its links are relative to another place.
            if not stat.S_ISLNK((status := os.lstat(file)).st_mode):
                self.listing.resources.append(resource_at(path, file, status, role))
        except OSError as error:
            self.listing.problems.append(unreadable(path, role, error.strerror))

    def hosting(self) -> Hosting:
        return Hosting(self.serve, complete=False, files=self, anchors_of=self._anchors_of)

    def serve(self, asked: str) -> str | None:
        """A folder answers with its README, which GitHub shows below its files."""
        if self.address.is_on_the_host(asked):
            return UNKNOWN
        names = [name for name in asked.split("/") if name]
        if self._top and names.count("..") > self._depth:
            return None
        path = ""
        for name in names:
            if name != ".." and name not in self._names_in(path):
                return self.serve(asked.rstrip("/") + ".md") if self._may_lack_extension(asked) else None
            path += name + "/"
        if not os.path.isdir(self._file(path)):
            return path[:-1]
        readmes = (name for name in self._names_in(path) if name.lower().startswith("readme."))
        return path + min((name for name in readmes if format_of(name) is MARKDOWN), default="") or "./"

    def _may_lack_extension(self, asked: str) -> bool:
        return self._config.extensionless and not asked.endswith(".md")

    def __iter__(self) -> Iterator[str]:
        """Yields every file of the repository. Only a suggestion needs them."""
        if self._files is None:
            top = self._top or self._root
            self._files = list(map(self.address.from_root, _files_under(top, "", SiteFilter(top, self._config))))
        return iter(self._files)

    def _anchors_of(self, path: str) -> Mapping[str, int] | None:
        if format_of(path) is MARKDOWN or role_of(path) is Role.PAGE:
            with suppress(Unreadable):
                return format_of(path).read(page_bytes(self._file(path))).anchors
        return None

    def _names_in(self, folder: str) -> frozenset[str]:
        """Letter case counts on GitHub, so asking Windows or macOS whether a file exists would not do."""
        if folder not in self._names:
            try:
                self._names[folder] = frozenset(map(site_name, os.listdir(self._file(folder))))
            except (OSError, ValueError):
                self._names[folder] = frozenset()
        return self._names[folder]

    def _file(self, path: str) -> str:
        return f"{self._root}/{disk_name(path)}"
