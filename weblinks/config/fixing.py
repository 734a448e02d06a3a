"""Keys for mending links."""

from dataclasses import dataclass

from weblinks.config.convert import SiteUrl


@dataclass(frozen=True)
class FixKeys:
    archive_url: SiteUrl = "https://web.archive.org/web/"
    fix_recent: float = 30  # days for which a check vouches for a redirect
