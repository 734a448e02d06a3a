"""Moves the problems of a generated site to where their reader can mend them: into its sources."""

from collections.abc import Callable, Iterator
from pathlib import Path

from weblinks.config import Config
from weblinks.core.errors import UserError
from weblinks.core.site.findings import Finding
from weblinks.core.site.resources import Kind, Problem
from weblinks.core.site.suggestions import Reason
from weblinks.core.urls.passwords import without_password
from weblinks.store.paths import stored_path

WITH_A_PATH = (Kind.MISSING_FILE, Kind.MISSING_FRAGMENT)


class SourcePlaces:
    """Finds problems in the sources, which it names by their paths from `start`. It needs the open store."""

    def __init__(
        self, config: Config, start: Path, say: Callable[[str], None] = lambda _: None, *, quick: bool = False
    ) -> None:
        """When `quick`, it reads only the sources that are named after a page, and not all of them for a title."""
        self._start, self._placer = start.resolve(), None
        if config.sources and not config.paths:
            from weblinks.sources import locating
            from weblinks.sources.placing import Placer

            try:
                self._placer = Placer(locating.named(config.sources, config, lambda _: None), config.root, quick=quick)
            except UserError as error:
                say(f"The places are those of the built pages, since the sources cannot be read. {error}")

    def moved(self, finding: Finding) -> Finding:
        """The sources come first, since an annotation is made at the first place."""
        return finding._replace(problems=list(self._placed(finding.problems)))

    def _placed(self, given: list[Problem]) -> Iterator[Problem]:
        if not (placer := self._placer):
            yield from given
            return
        left: list[Problem] = []
        for problems, places in placer.placed(given):
            problem = problems[0]
            left += () if places else problems
            for place in places:
                moved = problem._replace(page=stored_path(place.file, self._start), line=place.line)
                if problem.kind in WITH_A_PATH and problem.reason != Reason.BASE_URL:
                    found = placer.suggestion(place, problem)
                    text, detail, reason = found.columns() if found else (None, None, None)
                    moved = moved._replace(href=without_password(place.href), detail=detail, reason=reason)
                    moved = moved._replace(suggestion=text and without_password(text))
                yield moved
        yield from left
