"""Where the links of documentation lead when it is read in its repository."""

import posixpath
import re

from weblinks.core.affixes import shared_start
from weblinks.core.urls.targets import NOWHERE
from weblinks.core.urls.whatwg import decoded_path, encoded_path

# A URL's `../` stops at the host. So the top lies under some folders that no disk has, and those that are left tell a
# link that climbs out of the repository from one that starts with `/`.
_PADDING, _DEPTH = "%00/", 12
_PADDED = re.compile(f"^(?:{_PADDING})*")
_ON_THE_HOST = re.compile(
    r"(\.\./){2,}(actions|blob|branches|commits?|compare|discussions|fork|graphs|issues|labels|milestones?|projects"
    r"|pulls?|raw|releases|security|stargazers|tags|tree|wiki|-)(/|$)"
)


class RepositoryAddress:
    """Names a file by its path from the site's root, which may lead upward. `folder` is the root's from the top."""

    def __init__(self, folder: str) -> None:
        self._folder = folder + "/" if folder else ""

    def from_top(self, path: str) -> str:
        return posixpath.normpath(self._folder + path)

    def url_of(self, path: str) -> str:
        path = self.from_top(path)
        return NOWHERE + _PADDING * (_DEPTH - path.count("../")) + encoded_path(path.replace("../", ""))

    def path_of(self, url: str) -> str | None:
        if not url.startswith(NOWHERE):
            return None
        path = url[len(NOWHERE) :].partition("?")[0]
        left = len(_PADDED.findall(path)[0]) // len(_PADDING)
        return self.from_root("../" * (left and _DEPTH - left) + decoded_path(path[left * len(_PADDING) :]))

    def from_root(self, path: str) -> str:
        if path.startswith(self._folder):
            return path[len(self._folder) :]
        names, above = path.split("/"), self._folder.split("/")[:-1]
        shared = shared_start(names, above)
        return "../" * (len(above) - shared) + "/".join(names[shared:])

    def is_on_the_host(self, path: str) -> bool:
        """Tells whether a link leaves the files for a page of GitHub or GitLab, as `../../issues` does."""
        return _ON_THE_HOST.match(self.from_top(path)) is not None
