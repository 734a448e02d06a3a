"""Keeps the passwords in URLs out of what we show."""

import re

# As in a browser, the last `@` before the path ends the password.
_PASSWORD = re.compile(r"(?<=[/\\]{2})([^/\\?#:\s]*):[^/\\?#\s]*@")


def without_password(text: str) -> str:
    """A URL, or a text that quotes some, with `user:password@` cut to `user@`."""
    return _PASSWORD.sub(lambda found: found[1] and found[1] + "@", text) if "@" in text else text
