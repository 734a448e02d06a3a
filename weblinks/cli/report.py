"""`weblinks report`: the tester pages and the overview, from the store."""

import sys

import click

from weblinks.cli._options import SharedOptions, announced, with_settings
from weblinks.core.memory import skip_last_collections
from weblinks.core.site.cross_references import MANIFEST
from weblinks.core.text import counted
from weblinks.store.connection import open_store


@click.command("report")
@click.option("--public", is_flag=True, help="Write only the tester pages, with nothing private in them.")
@click.option("--output", "-o", metavar="DIR", help="The folder to write into. [default: weblinks-report]")
@with_settings
def command(settings: SharedOptions, public: bool, output: str | None) -> None:
    """Write the overview and the tester pages, from the store. A check does so too.

    \b
    Examples:
      weblinks report
      weblinks report --public --output public_html/links
    """
    from weblinks.exporters.report import write_report
    from weblinks.exporters.tester.context import ISSUES, OVERVIEW

    config = announced(settings.load(output=output))
    with open_store(config.db):
        published, replaced = write_report(config, public=public)
    messages = [f"Wrote {counted(len(published.files), 'file')}, and removed {published.removed:,}."]
    if replaced and public:
        messages.append("The private pages that were in the folder are gone. To keep both, give --output another.")
    elif replaced:
        messages.append("The folder held a public report. It now holds the private one: do not publish it.")
    if public:
        messages.append("A check keeps this folder public when it is the `output` setting.")
        if others := sorted({each.name for each in config.output.iterdir()} - {MANIFEST, *published.files}):
            listed = ", ".join(others[:5]) + ", ..." * (len(others) > 5)
            messages.append(f"The folder also holds {listed}. Look before you publish it.")
    print(*messages, sep="\n", file=sys.stderr)
    print(config.output / (ISSUES if public else OVERVIEW))
    skip_last_collections()
