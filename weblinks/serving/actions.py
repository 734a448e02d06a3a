"""What each button does, through the functions that `weblinks refs` calls."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from weblinks.core.entries import Decision, kernel
from weblinks.core.errors import UserError
from weblinks.core.text import counted
from weblinks.core.verdicts import Issue, State
from weblinks.exporters.tester.edition import Edition
from weblinks.store import rulings
from weblinks.store.connection import transaction
from weblinks.store.edits import Edit, back_up
from weblinks.store.entries import read_entry
from weblinks.store.search import identify
from weblinks.store.webrefs import read_webrefs

_DECISIONS = {
    "ok": (Decision(ruling=Issue.MANUAL_OK, defunct=False), "Marked {} OK"),
    "broken": (Decision(ruling=Issue.MARKED_BROKEN), "Marked {} broken"),
    "defunct": (Decision(defunct=True), "Marked {} defunct"),
    "accept": (Decision(accept=True), "Accepted {}"),
    "clear": (Decision(clear=True), "Took back the rulings on {}"),
}


class Done(NamedTuple):
    edit: Edit
    words: str
    remark: str = ""


def act(action: str, number: int, form: Mapping[str, str], edition: Edition) -> Done:
    """The form's `scope` has the IDs that the page listed, so that no webref is decided unseen."""
    ids = [identify(each) for each in form.get("scope", "").split()] or [number]
    if action in ("accept", "adopt") and form.get("seen", "") != read_entry(number).verdict.get("checked_at", ""):
        raise UserError(f"Webref {number} has been checked since this page was shown. Look again.")
    if action in _DECISIONS:
        return _decide(ids, *_DECISIONS[action])
    if action == "adopt":
        return _adopt(ids[0]) if len(ids) == 1 else _adopt_many(ids)
    if action == "edit":
        return Done(rulings.decide(number, _typed(number, form, edition)), f"Edited webref {number}")
    if action == "merge":
        edit = rulings.merge(number, identify(form.get("into", "")))
        return Done(edit, f"Merged webref {number} into {read_entry(number).merged_into}")
    if action == "unmerge":
        return Done(rulings.unmerge(number), f"Took back the merge of webref {number}")
    raise UserError(f"There is no action {action!r}.")


def _decide(ids: Sequence[int], decision: Decision, words: str) -> Done:
    if len(ids) == 1:
        return Done(rulings.decide(ids[0], decision), words.format(f"webref {ids[0]}"))
    return Done(rulings.decide_many(ids, decision)[0], words.format(counted(len(ids), "webref")))


def _adopt(number: int) -> Done:
    edit, end = rulings.move(number, rulings.returned_url(number)), read_entry(number).merged_into
    return Done(
        edit, f"Adopted the new URL of webref {number}", f"Webref {end} had it, so they are merged." * bool(end)
    )


def _adopt_many(ids: Sequence[int]) -> Done:
    """Where several pages lead to one, such as a home page, they have not moved but gone."""
    moved = [each for each in read_webrefs(ids) if each.state == State.MOVED and each.permanent]
    origins = defaultdict(set)
    for each in moved:
        origins[each.returned_url].add(kernel(each.url).partition("#")[0])
    safe = {each.id: rulings.returned_url(each.id) for each in moved if len(origins[each.returned_url]) == 1}
    if not safe:
        raise UserError("None of these is a permanent redirect to a page of its own. Adopt them one at a time.")
    back_up("edit")
    with transaction():
        edit = [change for number, url in safe.items() for change in rulings.move(number, url)]
    left = len(ids) - len(safe)
    remark = f"Left {left:,} that did not redirect permanently to a page of their own." * bool(left)
    return Done(edit, f"Adopted the new URLs of {counted(len(safe), 'webref')}", remark)


def _typed(number: int, form: Mapping[str, str], edition: Edition) -> Decision:
    """A field that is as the page showed it is left alone: the page may have hidden a password in it."""
    read_entry(number)
    was = edition.censored(next(read_webrefs([number])))

    def changed(name: str, shown: str | None) -> str | None:
        typed = form.get(name)
        return None if typed is None or typed.split() == (shown or "").split() else typed.replace("\r\n", "\n")

    return Decision(url=changed("url", was.url), text=changed("text", was.display_text), note=changed("note", was.note))
