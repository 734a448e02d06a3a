"""Keeps the passwords in URLs out of what we show."""

import re

from weblinks.core.urls.whatwg import web_url

# As in a browser, the last `@` before the path ends the password. To start with the slash makes the search quick.
_PASSWORD = re.compile(r"([/\\])(?<=[/\\]{2})([^/\\?#:\s]*+):[^/\\?#\s]*@")
# A slash or a space in a password is one way to make a URL invalid, and a lost or mistyped `http://` is another.
_USER = r"[^/\\?#:]*:"
_CREDENTIALS = re.compile(rf"(?:(?<=[/\\]{{2}}){_USER}|^(?!(?i:mailto):){_USER}(?![/\\]{{2}})).*@", re.DOTALL)
MASK = "***@"
# A URL in a query has its punctuation percent-encoded.
_IN_A_QUERY = re.compile(r"(%2F%2F(?:(?!%2F|%3A)[^\s&#/]){0,200})%3A(?:(?!%2F)[^\s&#/]){0,200}(?=%40)", re.IGNORECASE)
_SECRET = r"(?:\w{1,20}[_-])?(?:pass(?:w(?:or)?d)?|pwd|secret|api[_-]?key|access[_-]?token)"
_PARAMETER = re.compile(
    rf"""([?&;]{_SECRET}=)[^\s&#"'<>)]++ | (%(?:3F|26){_SECRET}%3D)(?:(?!%26)[^\s&#"'<>)])++""",
    re.IGNORECASE | re.VERBOSE,
)


def without_credentials(invalid_url: str) -> str:
    """Nobody can say where its password ends, so all that may be part of one goes."""
    before, at, after = invalid_url.rpartition("@")  # a search that finds no `@` would start again at each `//`
    return _CREDENTIALS.sub(MASK, before + at) + after


def discreet_url(url: str) -> str:
    """Hides the password of a webref's URL, even if an import brought it in malformed."""
    return without_password(web_url(url) or without_credentials(url) if "@" in url else url)


def without_password(text: str) -> str:
    """Cuts `user:password@` to `user@`, and masks a parameter such as `password=`, in any text that quotes URLs."""
    if "@" in text:
        text = _PASSWORD.sub(lambda found: found[1] + (found[2] and found[2] + "@"), text)
    if ("?" in text or "&" in text or ";" in text) and ("=" in text or "%" in text):
        text = _PARAMETER.sub(r"\1\2***", text)
    return _IN_A_QUERY.sub(r"\1", text) if "%40" in text else text
