"""Keys for plugins, ours and users' own, and for the browser that gives a second opinion."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from weblinks.config.convert import Count, Seconds


def _import_path(text: str) -> str:
    path = text.strip().replace(":", ".")
    if "." not in path or not all(part.isidentifier() for part in path.split(".")):
        raise ValueError('import paths, such as "my_module.MyPipeline" or "weblinks.plugins.Sitemap"')
    return path


@dataclass(frozen=True)
class PluginKeys:
    plugins: tuple[Annotated[str, _import_path], ...] = ()
    plugin_folder: Path = Path()  # `weblinks.project.load` makes it the settings file's
    plugin_settings: dict[str, object] = field(default_factory=dict, repr=False)
    sitemap_folder: Path | None = None
    sitemap_exclude: tuple[str, ...] = ()
    sitemap_dates: bool = True
    track: tuple[str, ...] = ()


@dataclass(frozen=True)
class BrowserKeys:
    browser_path: Path | None = None
    browser_tabs: Count = 4
    browser_wait: Seconds = 6
