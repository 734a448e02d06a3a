"""Finds and rewrites the texts that a site is made from: files, and columns of tables."""
