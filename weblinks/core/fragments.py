"""Whether a fragment leads anywhere in a page."""

from collections.abc import Container
from functools import lru_cache
from urllib.parse import unquote

from weblinks.core.urls import resolve


def has_anchor(fragment: str, anchors: Container[str]) -> bool:
    """Follow a browser: the fragment as the URL has it, then decoded, then the top of the page."""
    if fragment in anchors:
        return True
    encoded, decoded = _readings(fragment)
    return encoded in anchors or decoded in anchors or decoded.lower() in ("", "top")


@lru_cache(maxsize=20_000)
def _readings(fragment: str) -> tuple[str, str]:
    encoded = (resolve("http://x/#" + fragment) or "").partition("#")[2]
    encoded = encoded.partition(":~:")[0]  # what follows is a text fragment, which names no element
    return encoded, unquote(encoded)
