"""From what was observed to a verdict. Calling a living link broken is the worst mistake: in doubt, unsure."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum
from urllib.parse import urlsplit

from weblinks.core.link_classes import extension_of
from weblinks.core.verdicts import Issue, Verdict


class Failure(Enum):
    """Why there was no reply."""

    UNREACHABLE = "there is no such host, or it refuses connections"
    TIMEOUT = "no answer in time"
    BAD_CERTIFICATE = "the certificate is expired, self-signed or for another host"
    UNKNOWN_ISSUER = "the certificate's issuer is unknown"
    PRIVATE = "the address is not public, so nothing was sent"
    LOOP = "the redirects never end"
    GARBLED = "the reply could not be read"


@dataclass(frozen=True)
class Observation:
    url: str  # as asked, without a fragment
    chain: tuple[tuple[int, str], ...] = ()
    status: int | None = None
    failure: Failure | None = None


_FAILURES = {
    Failure.TIMEOUT: Issue.TIMEOUT,
    Failure.BAD_CERTIFICATE: Issue.CERTIFICATE_ERROR,
    Failure.UNKNOWN_ISSUER: Issue.CERTIFICATE_UNVERIFIED,
    Failure.PRIVATE: Issue.PRIVATE_ADDRESS,
    Failure.LOOP: Issue.REDIRECT_LOOP,
    Failure.GARBLED: Issue.SERVER_ERROR,
}


def judge(seen: Observation, static: Collection[str]) -> Verdict:
    final = seen.chain[-1][1] if seen.chain else seen.url
    detail = seen.failure.value if seen.failure else f"the server answered {seen.status}"
    if seen.failure is Failure.UNREACHABLE or seen.status in (404, 410):
        issue = _not_found(seen.url, static)
    elif seen.failure:
        issue = _FAILURES[seen.failure]
    elif seen.status in (401, 403, 429, 999):
        issue = Issue.BLOCKED
    elif not 200 <= (seen.status or 0) < 300:
        issue = Issue.SERVER_ERROR
    else:
        issue = _difference(seen.url, final)
        detail = "it redirects" if issue else ""
    permanent = all(status in (301, 308) for status, _ in seen.chain) if seen.chain else None
    return Verdict(issue, detail, seen.status, final if seen.status else None, seen.chain, permanent)


def _not_found(url: str, static: Collection[str]) -> Issue:
    extension = extension_of(url)
    if extension in ("htm", "html", "shtm", "shtml"):
        return Issue.PAGE_NOT_FOUND
    return Issue.DOCUMENT_NOT_FOUND if extension in static else Issue.URL_NOT_FOUND


def _difference(asked: str, final: str) -> Issue:
    if asked == final:
        return Issue.NONE
    before, after = urlsplit(asked), urlsplit(final)
    if (before.netloc, before.path.rstrip("/"), before.query) != (after.netloc, after.path.rstrip("/"), after.query):
        return Issue.DIFFERS
    if before.scheme == after.scheme:
        return Issue.TRAILING_SLASH
    return Issue.SECURED if after.scheme == "https" else Issue.DIFFERS
