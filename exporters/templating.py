"""The Jinja environment of every page that we write, and the rules for showing other people's text in one."""

from functools import cache
from html import escape
from typing import Any

import jinja2

from weblinks.core.cross_references import MARK
from weblinks.core.passwords import without_password
from weblinks.core.text import counted
from weblinks.core.urls import WEB_SCHEMES

# A longer text is cut, and a longer URL is no link: few servers take one, and a page must stay small.
_LONGEST = 8_000


def shown(text: str) -> str:
    """A title, URL or message, fit for a page. It still has to be escaped, which a template does."""
    text = without_password(text)
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def text_html(text: str) -> str:
    """For rows that are too many for a template: a macro call costs ten times as much as an f-string."""
    return escape(shown(text))


def is_web_url(url: str) -> bool:
    """Only these become links."""
    return url.startswith(WEB_SCHEMES) and len(url) <= _LONGEST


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
    templates.tests["web_url"] = is_web_url
    templates.filters |= {"shown": shown, "counted": counted, "figure": "{:,}".format}
    templates.globals["MARK"] = MARK
    return templates


def render(template: str, **context: object) -> str:
    """One that extends `base.html` needs `stylesheet`: the href of where `render("style.css")` is published."""
    return environment().get_template(template).render(context)


@cache
def macros(template: str) -> Any:
    """A template's macros, as functions."""
    return environment().get_template(template).module
