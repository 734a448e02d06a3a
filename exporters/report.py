"""Writes the report folder."""

from itertools import chain
from typing import NamedTuple

from weblinks.config import Config
from weblinks.core.memory import no_collections
from weblinks.core.site.cross_references import PUBLIC_REPORT, REPORT
from weblinks.exporters.publishing import Destination, Published
from weblinks.exporters.tester.context import PublicContext, ReportContext
from weblinks.exporters.tester.files import report_files
from weblinks.store.connection import snapshot
from weblinks.store.reports.output_folder import owner_file, require_own_folder


class Written(NamedTuple):
    published: Published
    replaced: list[str]  # the other sets that the folder held, and holds no longer


def write_report(config: Config, *, public: bool | None = None) -> Written:
    """Writes the report of the open store into `config.output`.

    A public report has the folder to itself. Unless told otherwise, a folder that holds one gets one again: it may
    well be on its way to a server, and a check must not slip private pages in.
    """
    require_own_folder(config.output, config.db)
    destination = Destination(config.output, config.world_readable)
    held = destination.sets()
    if public is None:
        public = PUBLIC_REPORT in held
    replaced = [name for name in held if (name == PUBLIC_REPORT) != public]
    with snapshot(), no_collections():
        report = PublicContext(config) if public else ReportContext(config)
        files = chain(report_files(report), [owner_file(config.output, config.db)])
        return Written(destination.publish(PUBLIC_REPORT if public else REPORT, files, replaced), replaced)
