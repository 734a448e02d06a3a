"""Keys that govern requests to other servers."""

import ipaddress
from dataclasses import dataclass
from typing import Annotated

from weblinks import __version__
from weblinks.config.convert import Count, Seconds


def _network(text: str) -> str:
    try:
        return str(ipaddress.ip_network(text, strict=False))
    except ValueError:
        raise ValueError("networks such as 192.168.1.0/24") from None


@dataclass(frozen=True)
class CheckKeys:
    timeout: Seconds = 20
    max_runtime: Seconds = 1800
    page_connections: Count = 80
    static_connections: Count = 24
    ftp_connections: Count = 4
    host_connections: Count = 6
    host_interval: float = 0.05
    allow_networks: tuple[Annotated[str, _network], ...] = ()
    static_extensions: tuple[str, ...] = ()
    user_agent: str = f"Mozilla/5.0 (compatible; weblinks/{__version__}; link checker)"
