from tests.check.conftest import web

__all__ = ["web"]
