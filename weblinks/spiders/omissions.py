"""What a live crawl did not read, and how its summary says so."""

from collections import Counter

from weblinks.config import Config
from weblinks.core.text import counted
from weblinks.core.urls.passwords import without_password

_MOST_LISTED = 20


class Omissions:
    """Counts the URLs that a crawl left out, by the cause."""

    def __init__(self, config: Config) -> None:
        self.by_limit: Counter[str] = Counter()  # by the limit's key
        self.actions: dict[str, str] = {}  # why each URL seems to act
        self.endpoints: set[str] = set()
        self.logins = 0
        self.unanswered = 0  # URLs that may well load another time
        self.recalled = 0  # pages whose links are those of the last crawl
        self._config = config

    def incomplete(self) -> str | None:
        causes = [
            f"{counted(number, 'URL')} not visited because of {key} ({getattr(self._config, key):,.0f})"
            for key, number in self.by_limit.items()
            if number
        ]
        if self.logins:
            causes.append(f"{counted(self.logins, 'page')} behind a login")
        return f"The crawl is incomplete: {' and '.join(causes)}." if causes else None

    def remedy(self, *, logged_in: bool) -> str | None:
        """Returns what to do about a crawl that read less than the user set it up to read, if this is one."""
        if self.by_limit["max_runtime"]:
            return "Raise max_runtime, or lower host_interval."
        if self.by_limit["max_links"] and self._config.max_links == Config.max_links:  # which the user did not choose
            return "Raise max_links, or exclude the pages that never end."
        if self.logins and logged_in:
            return "Renew the login under [hosts], or exclude the pages that it does not open."
        return None

    def lines(self) -> list[str]:
        lines = []
        if self.recalled:
            lines.append(f"Kept the last known links of {counted(self.recalled, 'page')} that could not be read.")
        if self.endpoints:
            lines.append(f"Skipped {counted(len(self.endpoints), 'endpoint')} for scripts, such as xmlrpc.php.")
        if self.actions:
            lines.append(
                f"Skipped {counted(len(self.actions), 'link')} that may act; follow_actions = true asks anyway:"
            )
            listed = sorted(self.actions.items())[:_MOST_LISTED]
            lines += [f"  {without_password(url)} ({reason})" for url, reason in listed]
            if more := len(self.actions) - len(listed):
                lines.append(f"  and {more:,} more, which `weblinks crawl site -L INFO` logs")
        return [*lines, *filter(None, [self.incomplete()])]
