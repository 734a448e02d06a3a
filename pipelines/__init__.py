"""Item pipelines: all that a crawl writes goes through them."""
