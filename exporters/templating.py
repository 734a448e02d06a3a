"""The Jinja environment of every page that we write."""

from functools import cache

import jinja2

from weblinks.core.urls import WEB_SCHEMES


@cache
def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("weblinks.exporters"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.tests["web_url"] = lambda url: url.startswith(WEB_SCHEMES)
    return templates
