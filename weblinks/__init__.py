"""Link maintenance for large static sites."""

__version__ = "0.1.2"
