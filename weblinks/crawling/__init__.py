"""Runs a spider to its end, and makes any failure on the way the failure of the run."""
