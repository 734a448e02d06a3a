"""Marks for tests that only some systems can run."""

import sys

import pytest

needs_symlinks = pytest.mark.skipif(sys.platform == "win32", reason="Windows lets few users make symbolic links")
needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send one process a signal")
needs_letter_case = pytest.mark.skipif(sys.platform != "linux", reason="needs files whose names differ only in case")
needs_shutdown = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a listening socket be shut down")
