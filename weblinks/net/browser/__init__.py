"""Opens links in the user's own browser. Only this package needs Playwright, an optional extra."""
