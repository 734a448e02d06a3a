"""The plugins that come with weblinks. They use nothing that a user's own could not."""

from weblinks.plugins.sitemap import Sitemap
from weblinks.plugins.tracker import Tracker

__all__ = ["Sitemap", "Tracker"]
