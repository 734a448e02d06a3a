"""A store belongs to one site, and remembers its root relative to itself, so that the two can move together."""

import os
from pathlib import Path
from typing import NamedTuple

from weblinks.core.errors import UserError
from weblinks.store.connection import store_folder
from weblinks.store.facts import recall, remember


class StoredSite(NamedTuple):
    root: Path | None  # None for a live site
    base_url: str | None

    def __str__(self) -> str:
        return str(self.root or self.base_url)


def stored_site() -> StoredSite | None:
    site = recall("site")
    if site is None:
        return None
    root = site["root"] and Path(os.path.normpath(store_folder().resolve() / site["root"]))
    return StoredSite(root, site["base_url"])


def is_stored_site(site: StoredSite) -> bool:
    """Whether the store is this site's, or nobody's yet."""
    stored = stored_site()
    if stored is None:
        return True
    if site.root and stored.root:
        return site.root.resolve() == stored.root.resolve()
    return site == stored


def require_own_site(site: StoredSite) -> None:
    if not is_stored_site(site):
        raise UserError(
            f"This store belongs to {stored_site()}, not {site}. Give that site its own with --db FILE. "
            "If it is the same site and has moved, add --moved (after `crawl site`: -a moved=1)."
        )


def remember_site(site: StoredSite) -> None:
    root = None
    if site.root:
        real = site.root.resolve()
        on_our_drive = real.drive == store_folder().resolve().drive
        root = Path(os.path.relpath(real, store_folder().resolve()) if on_our_drive else real).as_posix()
    remember("site", {"root": root, "base_url": site.base_url})
