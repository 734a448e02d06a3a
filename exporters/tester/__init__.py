"""The tester pages and the overview, as files or live."""
