"""What the verbs that work on sources share: their options, their diff and their messages."""

import functools
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from weblinks import project
from weblinks.cli._options import SharedOptions, with_settings
from weblinks.config import Config
from weblinks.config.sources import TableKeys
from weblinks.core.edits import Edit, text_patch
from weblinks.core.errors import UserError
from weblinks.core.text import Text, counted
from weblinks.core.urls.passwords import without_password
from weblinks.exporters.terminal import harmless, say
from weblinks.sources import locating, provenance
from weblinks.sources.contents import decoded
from weblinks.sources.source import Source
from weblinks.store.connection import open_store
from weblinks.store.sources.journal import Change
from weblinks.store.sources.source_map import STANDARD_INPUT

_PLAIN = b"\t\n" + bytes(range(0x20, 0x7F))

write_option = click.option("--write", is_flag=True, help="Make the changes. Without it, they are only shown.")


def print_diff(diff: str) -> None:
    """A user's text must not command the terminal. Looking only at what is not plain ASCII is five times as fast."""
    lines = map(without_password, diff.split("\n"))  # whole, the `@@` of each hunk would have it all searched
    data = "\n".join(lines).encode(errors="backslashreplace")
    unusual = data.translate(None, _PLAIN).decode()
    if harmless(unusual) != unusual:
        data = re.sub(r"[^\t\n]+", lambda run: harmless(run[0]), data.decode()).encode()
    sys.stdout.buffer.write(data)


def files_and_cells(changes: list[Change]) -> str:
    cells = sum(1 for each in changes if each.cell)
    return amounts(len(changes) - cells, cells)


def amounts(files: int, cells: int) -> str:
    return " and ".join([counted(files, "file")] * bool(files or not cells) + [counted(cells, "cell")] * bool(cells))


def say_outcome(summary: str, changes: list[Change], written: bool) -> None:
    say_change(f"{summary} in {files_and_cells(changes)}" if changes else "", written)


def say_change(change: str, written: bool) -> None:
    advice = "Written; `weblinks undo` reverses it." if written else "Nothing was changed: add --write."
    say(f"{change}. {advice}" if change else "Nothing to change.")


@dataclass(frozen=True)
class Chosen:
    """The sources that the command line names."""

    config: Config
    patterns: tuple[str, ...]
    table: TableKeys | None
    projects: frozenset[Path] | None = None  # that the patterns lead into; None if the user has named the store

    @property
    def is_filter(self) -> bool:
        return self.patterns == (STANDARD_INPUT,)

    def sources(
        self, *, mapped_too: bool = False, required: bool = True, vetted: bool = True, quiet: bool = False
    ) -> list[Source]:
        """Without names on the command line, these are the sources of the settings, or else those of the map.

        It refuses another store's tokens, unless `vetted` is false because the caller does that as it reads them.
        """
        sources = self._located(mapped_too, (lambda _: None) if quiet else say)
        if self.patterns and self.projects is not None:
            _refuse_other_projects(sources, self.projects)
        if required and not sources:
            raise UserError("There are no sources. Name files or globs here, or as `sources` in weblinks.toml.")
        if vetted and self.config.db.exists():
            with open_store(self.config.db):
                provenance.require_own_sources(self.config, sources)
        return sources

    def _located(self, mapped_too: bool, say: locating.Say) -> list[Source]:
        config = self.config
        if STANDARD_INPUT in self.patterns:
            raise UserError("`-` filters standard input by itself, for encode, decode and translate.")
        if self.table:
            return [locating.table_source(self.table, config)]
        sources = locating.named((Path(each).expanduser().absolute() for each in self.patterns), config, say)
        if not self.patterns:
            sources = locating.configured(config, say)
            if mapped_too or not sources:
                sources = locating.distinct([*sources, *locating.remembered(config)])
        return sources

    def filter(self, editor: Callable[[Text], list[Edit]]) -> None:
        data = sys.stdin.buffer.read()
        text = decoded("Standard input", data, self.config.source_encoding)
        sys.stdout.buffer.write(text_patch("Standard input", data, text, editor(text)).applied_to(data))


def _refuse_other_projects(sources: list[Source], projects: frozenset[Path]) -> None:
    """A folder or a glob may reach into a project below it."""
    if others := project.projects_of({each.path.parent for each in sources}) - projects:
        raise UserError(
            f"Some of these files belong to the project {min(others)}, whose tokens are its own. "
            "Run this there, or name the store with --db."
        )


def with_sources(verb: Callable[..., None]) -> Callable[..., None]:
    """Adds the argument SOURCES, its options and the shared ones, and passes them to `verb` as `chosen`."""

    @click.argument("patterns", nargs=-1, metavar="[SOURCES]...")
    @click.option(
        "--column", "columns", multiple=True, metavar="NAME", help="A text column of a CSV, SQLite or Access file."
    )
    @click.option("--key", metavar="NAME", help="The column that tells its rows apart. [default: ID]")
    @click.option("--table", metavar="NAME", help="The table, in a database that has several.")
    @click.option("--page", metavar="PATTERN", help="The page that a row becomes, such as Notes/Note_{ID}.htm.")
    @click.option("--encoding", metavar="NAME", help="Of sources without a byte order mark. [default: utf-8]")
    @with_settings
    @functools.wraps(verb)
    def run(settings: SharedOptions, patterns: tuple[str, ...], columns: tuple[str, ...], **arguments: Any) -> None:
        key, table, page, encoding = map(arguments.pop, ("key", "table", "page", "encoding"))
        files = [Path(each).expanduser().absolute() for each in patterns if each != STANDARD_INPUT]
        config, keys = settings.load(files, source_encoding=encoding), None
        if columns or key or table or page:
            if len(patterns) != 1 or not columns or STANDARD_INPUT in patterns:
                raise UserError("A table takes one file and its columns, as in: notes.csv --column Text --key ID.")
            keys = TableKeys(
                file=files[0],
                table=table,
                encoding=encoding and config.source_encoding,
                key=key or "ID",
                columns=columns,
                page=page,
            )
        named = None if settings.file or "db" in settings.keys else frozenset(project.projects_of(files))
        verb(chosen=Chosen(config, patterns, keys, named), **arguments)

    return run
