"""Whether a fragment leads anywhere in a page."""

from collections.abc import Container
from urllib.parse import unquote

from weblinks.core.urls import resolve


def has_anchor(fragment: str, anchors: Container[str]) -> bool:
    """Follow a browser: the fragment as the URL has it, then decoded, then the top of the page."""
    if "%" not in fragment and fragment in anchors:
        return True
    encoded = (resolve("http://x/#" + fragment) or "").partition("#")[2]
    encoded = encoded.partition(":~:")[0]  # what follows is a text fragment, which names no element
    decoded = unquote(encoded)
    return encoded in anchors or decoded in anchors or decoded.lower() in ("", "top")
