"""Writes a scan to the store."""

from weblinks.inventory.judge import judge
from weblinks.items import PageBatch, ScanFinished, ScanStarted
from weblinks.pipelines.base import SpiderPipeline
from weblinks.store import links
from weblinks.store.runs import finish_run
from weblinks.store.scan import ScanWriter
from weblinks.store.site import remember_site


class InventoryPipeline(SpiderPipeline):
    """A scan that never finishes is never committed, and closing the store rolls it back."""

    spider_name = "site"

    def process_item(self, item: object) -> object:
        match item:
            case ScanStarted():
                self._writer = ScanWriter(item)
            case PageBatch():
                self._writer.add(item)
            case ScanFinished():
                self._finish(item)
        return item

    def _finish(self, scan: ScanFinished) -> None:
        run = self.spider.run_id
        if self._writer.needs_judging(scan.judging):
            found = judge(scan.hosting)
            self._writer.judged(run, scan.judging, found.served, found.used, [*found.problems, *scan.problems])
        remember_site(self.spider.site)
        finish_run(run, links.count_problems())
        self._writer.commit()
