"""Names the place of each problem by its path from the current folder."""

import dataclasses
from pathlib import Path

from weblinks.core.site.findings import subject_of
from weblinks.core.site.resources import Problem
from weblinks.exporters.audit.findings import Findings
from weblinks.exporters.audit.source_places import WITH_A_PATH
from weblinks.store.paths import disk_path, stored_path


def from_here(findings: Findings, root: Path) -> Findings:
    """Names every file by its path from the current folder."""
    here, real_root = Path.cwd().resolve(), root.resolve()

    def path_of(name: str) -> str:
        return stored_path(disk_path(name, real_root), here)

    def renamed(problem: Problem) -> Problem:
        target = problem.target
        if target and problem.kind in WITH_A_PATH:
            target = path_of(target) + "/" * target.endswith("/")
        return problem._replace(page=problem.page and path_of(problem.page), target=target)

    entries = (each._replace(problems=list(map(renamed, each.problems))) for each in findings.entries)
    return dataclasses.replace(
        findings, entries=[each._replace(subject=subject_of(each.problems[0])) for each in entries]
    )
