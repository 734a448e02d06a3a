"""Keeps requests away from private networks, wherever a link or a redirect points."""

import ipaddress
import socket
from collections.abc import Iterable

from aiohttp import AddrInfoType


class PrivateAddress(OSError):
    pass


class Guard:
    def __init__(self, allowed: Iterable[str]) -> None:
        self._allowed = [ipaddress.ip_network(each) for each in allowed]

    def permits(self, host: str) -> bool:
        address = ipaddress.ip_address(host)
        address = getattr(address, "ipv4_mapped", None) or address
        return (address.is_global and not address.is_multicast) or any(address in each for each in self._allowed)

    def socket(self, found: AddrInfoType) -> socket.socket:
        """aiohttp's socket factory sees every address, after DNS and on every hop."""
        family, kind, protocol, _, address = found
        if not self.permits(str(address[0])):
            raise PrivateAddress(address[0])
        return socket.socket(family, kind, protocol)
