"""Writes the tester pages."""

from collections import defaultdict

from weblinks.config import Config
from weblinks.core.verdicts import Issue
from weblinks.exporters.templating import environment
from weblinks.store.webrefs import read_uses, read_webrefs


def write_report(config: Config) -> None:
    """From the open store, into `config.output`."""
    webrefs = list(read_webrefs())
    uses = defaultdict(list)
    for use in read_uses():
        uses[use.webref_id].append(use)
    issues = {issue: found for issue in Issue if issue and (found := [w for w in webrefs if w.issue == issue])}
    config.output.mkdir(parents=True, exist_ok=True)
    for name, template in (("WebLinks_Tester_Brief.htm", "brief.html"), ("WebLinks_Tester.htm", "issues.html")):
        page = environment().get_template(template).render(webrefs=webrefs, issues=issues, uses=uses)
        (config.output / name).write_text(page, encoding="utf-8")
