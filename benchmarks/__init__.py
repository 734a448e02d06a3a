"""Timings of the real commands. docs/performance.md has the figures."""
