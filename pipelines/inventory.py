"""Writes a scan to the store."""

from weblinks.inventory.judge import Judge
from weblinks.items import PageBatch, ScanFinished, ScanStarted
from weblinks.pipelines.base import SpiderPipeline
from weblinks.store import links
from weblinks.store.runs import finish_run
from weblinks.store.scan import ScanWriter
from weblinks.store.site import remember_site


class InventoryPipeline(SpiderPipeline):
    """A scan that never finishes is never committed, and closing the store rolls it back."""

    spider_name = "site"
    _judge: Judge | None = None  # a scan that finds nothing changed needs none

    def process_item(self, item: object) -> object:
        match item:
            case ScanStarted():
                self._scan, self._writer = item, ScanWriter(item, self.spider.run_id)
            case PageBatch():
                judge = self._started_judge()
                self._writer.record(judge.take(self._writer.add(item)))
            case ScanFinished():
                self._finish()
        return item

    def _started_judge(self) -> Judge:
        """It has seen the pages that are kept from the last scan."""
        if self._judge is None:
            self._judge = Judge(self._scan.resources, self._scan.hosting)
            for portion in self._writer.kept():
                self._writer.record(self._judge.take(portion))
        return self._judge

    def _finish(self) -> None:
        if self._judge or self._writer.is_stale:
            self._writer.judged([*self._started_judge().conclude(), *self._scan.problems])
        remember_site(self.spider.site)
        finish_run(self.spider.run_id, links.count_problems())
        self._writer.commit()
        self._judge = None
        del self._scan, self._writer  # feeds and plugins need the memory
