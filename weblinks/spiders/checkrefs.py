"""`scrapy crawl checkrefs`: checks the webrefs."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import ExitStack, aclosing
from itertools import filterfalse
from typing import Any, ClassVar

from weblinks.core import clock
from weblinks.core.check.verdicts import Issue
from weblinks.core.errors import UserError
from weblinks.core.site.ignoring import Ignoring
from weblinks.core.text import counted
from weblinks.core.urls.parts import url_parts
from weblinks.exporters.audit.counts import outside_counts
from weblinks.items import CheckBatch
from weblinks.net.browser.finding import find_browser
from weblinks.net.check.check_run import CheckRun
from weblinks.net.check.examiner import Examiner
from weblinks.net.check.second_opinion import SecondOpinion
from weblinks.net.transport.client import CLIENT_SETTINGS, Client
from weblinks.project import report_page
from weblinks.spiders import check_messages as messages
from weblinks.spiders.base import WeblinksSpider
from weblinks.store.checks import memories, relocations, selection
from weblinks.store.checks.contradictions import contradicted_rulings
from weblinks.store.checks.history import ended_acceptances
from weblinks.store.checks.opinions import read_opinions
from weblinks.store.connection import open_store
from weblinks.store.register import rulings, webrefs
from weblinks.store.reports.changes import Changes, mark_before
from weblinks.store.runs import exclusive_run, single_recheck


class CheckrefsSpider(WeblinksSpider):
    """Selects the webrefs that are due, checks them, and yields the results."""

    name = "checkrefs"
    activity = "Checking links"
    feed_columns = webrefs.WebrefRow._fields
    custom_settings: ClassVar[dict[str, Any]] = CLIENT_SETTINGS  # type: ignore[misc]
    Arguments = selection.Criteria

    def open(self, held: ExitStack) -> None:
        program = find_browser(self.config.browser_path) if self.arguments.browser else None
        held.enter_context(open_store(self.config.db))
        if self.arguments.names_one_webref:
            self.run_id = single_recheck()
        else:
            self.run_id = held.enter_context(exclusive_run(self.arguments.kind_of_run))
        self._patience = 2 if self.arguments.mode == "timeouts" else 1
        self._client = Client(self.config, patience=self._patience)
        self._browser = None
        if program:
            from weblinks.net.browser.process import Browser  # it needs Playwright

            self._browser = Browser(program, self.config, self._client.scheduler, self._patience)
        self._second_opinion = SecondOpinion(
            self._client, read_opinions(), self._browser, every_page=bool(self.arguments.ids)
        )
        pasts = memories.PastReader(clock.now(), afresh=bool(self.arguments.ids or self._browser))
        self._examiner = Examiner(self._client, pasts.read, memories.read_honest_hosts(clock.now()))
        self._run = CheckRun(self._client, self._examiner, self._second_opinion)
        self._skipped: Counter[str] = Counter()
        self._selected = self._failing = self._recorded = 0
        self._interrupted = False
        stopped_at = selection.unfinished_since(self.run_id)
        ignoring = Ignoring(self.config.ignore)
        for each in selection.select(self.arguments, clock.now(), self._skipped, stopped_at):
            if not self.arguments.ids and ignoring.covers(each.url):
                self._skipped["ignored"] += 1
                continue
            self._selected += 1
            self._failing += each.failing
            answered_itself = url_parts(each.returned_url or "").host == url_parts(each.url).host
            known_to_fail = not answered_itself and bool(each.failing or each.returned_url)
            loaded = answered_itself and not each.failing
            left_over = stopped_at is not None and (each.checked_at or "") < stopped_at
            self._run.add(each.id, each.url, known_to_fail=known_to_fail, loaded_before=loaded, urgent=left_over)
        pasts.read_ahead(self._run.webref_ids())
        self._run.choose_witnesses(filterfalse(ignoring.covers, selection.last_answered()))

    @property
    def not_reached(self) -> int:
        """Returns how many selected webrefs have no result."""
        return self._selected - self._recorded

    async def start(self) -> AsyncIterator[object]:
        if self.is_verbose:
            self.say(messages.parameters(self.arguments, self.config, self._patience))
        self.say(messages.selected(self.arguments, self._selected, self._skipped, verbose=self.is_verbose))
        self._client.connect(self.crawler)
        if self._browser and self._selected:
            await self._browser.start()  # one that cannot must say so before any work
        async for item in self.in_turn(self._items()):
            yield item
        if not self._run.outage:
            memories.record_probes(self._examiner.checker.probed, clock.now())
        if self._interrupted:
            self.say(f"Stopped. {counted(self._recorded, 'result')} stored, {self.not_reached:,} not reached.")
        elif self._run.outage:
            raise UserError(messages.outage(self._run.outage, self.not_reached))

    async def _items(self) -> AsyncIterator[object]:
        failing_alone = 0 < self._selected == self._failing
        async with aclosing(self._run.results(self.config.max_runtime, try_witnesses=failing_alone)) as batches:
            async for results in batches:
                self.progress(self._run.checked, self._selected)
                if results:
                    yield CheckBatch(results)
                    self._recorded += len(results)

    async def closed(self, reason: str) -> None:
        if self._browser:
            await self._browser.close()

    def wind_down(self) -> bool:
        self._interrupted = True
        self._run.stop()
        return True

    def summary(self) -> list[str]:
        news = Changes(mark_before(self.run_id)).webrefs
        lines = messages.changed(news) if self._recorded or any(news.values()) else []
        lines.append(f"Checked {counted(self._recorded, 'webref')}. In use: {outside_counts(self.config)}.")
        if private := webrefs.count_with_issue(Issue.PRIVATE_ADDRESS):
            lines.append(messages.private(private))
        if self._browser:
            opened = counted(self._second_opinion.opened, "link")
            lines.append(f"A browser opened {opened}, and changed the verdict of {self._second_opinion.changed:,}.")
        if self.not_reached:
            lines.append(messages.unfinished(self.not_reached, self.config.max_runtime))
        if ended := ended_acceptances(self.run_id):
            lines += messages.no_longer_accepted(ended)
        if contradicted := contradicted_rulings():
            lines += messages.contradictions(contradicted)
        if lost := relocations.count_unsought(Ignoring(self.config.ignore), clock.now()):
            lines.append(f"`weblinks relocate` looks for the new address of {counted(lost, 'dead link')}.")
        if overdue := rulings.overdue_manual_checks(clock.now()):
            lines += messages.reminder([each.id for each in overdue])
        return lines

    def next_step(self) -> str:
        if self.not_reached:
            return "run it again, to check the rest"
        return f"open {report_page(self.config)}"
