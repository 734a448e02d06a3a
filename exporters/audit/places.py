"""Says where a problem is as a person would: by the page's title or URL, and by the text of the link."""

from functools import cache
from pathlib import Path

from weblinks.core.formats.table import format_of
from weblinks.core.site.findings import Finding
from weblinks.core.site.live.live_names import url_named
from weblinks.core.site.resources import Kind, Problem
from weblinks.core.text import one_line
from weblinks.exporters.link_texts import LinkTexts
from weblinks.store.inventory import pages
from weblinks.store.inventory.site import stored_site
from weblinks.store.paths import disk_path, stored_path

_LONGEST = 80  # characters of a title or a link's text


def place_of(problem: Problem) -> str:
    if not problem.line:
        return problem.page
    form = format_of(problem.page)
    return problem.page + (f":{problem.line}" if form.place == "line" else f", {form.place_at(problem.line)}")


class Places:
    """Describes the places of the open store's problems, and remembers the pages that it has looked at."""

    def __init__(self, root: Path | None, *, from_here: bool = False) -> None:
        """`from_here` says that the problems name their pages from the current folder, and not from the root."""
        self._named_root = root.resolve() if root and from_here else None
        site = stored_site()
        self._top = site.live.top if site and site.live else None
        self._texts, self._title_of = LinkTexts(root), cache(pages.title_of)

    def name(self, problem: Problem) -> str:
        """Returns what an editor or, on a live site, a browser can open."""
        return url_named(problem.page, self._top) if self._top and problem.page else place_of(problem)

    def words(self, problem: Problem) -> str:
        if self._named_root:
            problem = problem._replace(page=stored_path(disk_path(problem.page, Path.cwd()), self._named_root))
        parts = (("the link", self._texts.of(problem)), ("on the page", self._title_of(problem.page)))
        return " ".join(f'{lead} "{one_line(text, _LONGEST)}"' for lead, text in parts if text)

    def with_urls(self, finding: Finding) -> Finding:
        """On a live site, what is missing goes by its URL too."""
        if self._top and finding.kind in (Kind.MISSING_FILE, Kind.MISSING_FRAGMENT):
            name, mark, fragment = finding.subject.partition("#")
            return finding._replace(subject=url_named(name, self._top) + mark + fragment)
        return finding
