"""Cross references: a site's links, followed backwards, as pages."""
