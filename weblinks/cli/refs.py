"""`weblinks refs`: the register."""

import click

from weblinks.cli import _refs_edit, _refs_read, _refs_transfer


@click.group(
    "refs",
    commands=[
        *(_refs_read.list_, _refs_read.show, _refs_read.errors),
        *(_refs_edit.add, _refs_edit.set_, _refs_edit.merge),
        *(_refs_transfer.export, _refs_transfer.import_),
    ],
)
def command() -> None:
    """Look at and edit the register of outside URLs.

    Wherever a webref is asked for, give its ID, its token or its URL.

    \b
    Example:
      weblinks refs list --state broken
      weblinks refs set 123 --url https://example.org/new
    """
