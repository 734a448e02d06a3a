"""The site's own problems, as the overview lists them."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from weblinks.core.site.findings import Finding
from weblinks.core.site.resources import Problem
from weblinks.exporters.audit.findings import gather_findings
from weblinks.exporters.audit.source_places import SourcePlaces
from weblinks.exporters.blocks import ProblemBlocks, badge, count_left_out, left_out_text
from weblinks.exporters.paging import Block, ReportPage
from weblinks.exporters.tester.context import OVERVIEW, ReportContext
from weblinks.exporters.tester.places import PlaceHtml
from weblinks.store.sources import source_map


class ProblemHtml:
    """Writes the site's own findings as HTML, and knows which of them are new."""

    def __init__(self, report: ReportContext) -> None:
        self._report, self._places = report, PlaceHtml(report)
        self.blocks = ProblemBlocks(report.config.root, report.text)
        found = gather_findings(report.config)
        self.findings = found.entries
        may_hide = report.config.ignore or report.config.severity  # counting reads every problem again
        self.left_out = left_out_text(count_left_out(found.problems).total()) if may_hide else ""
        self.new = list(filter(self._is_new, self.findings))

    def _is_new(self, finding: Finding) -> bool:
        return any(map(self._report.changes.is_new, finding.problems))

    def entries(self, findings: Iterable[Finding], most: int | None = None) -> Iterator[Block]:
        """With `most`, each has no more places than that."""
        for finding in findings:
            place = partial(self._place, {each.page for each in finding.problems})
            mark = badge("New") if self._is_new(finding) else ""
            yield self.blocks.block(self._sources.moved(finding), place, mark, most)

    @cached_property
    def _sources(self) -> SourcePlaces:
        return SourcePlaces(self._report.config, self._report.config.plugin_folder, quick=True)

    def _place(self, pages: set[str], problem: Problem) -> str:
        cells = self._places.cells if problem.page in pages else self._places.source_cells
        return cells(problem.page, problem.line)

    def page(self, page: ReportPage) -> str:
        scanned_at = source_map.scanned_at()
        return self._report.render("problems.html", OVERVIEW, page=page, problems=self, scanned_at=scanned_at)
