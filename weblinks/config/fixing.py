"""Keys for mending links."""

from dataclasses import dataclass

from weblinks.config.convert import SiteUrl


@dataclass(frozen=True)
class FixKeys:
    archive_url: SiteUrl = "https://web.archive.org/web/"
