"""The spiders, which only connect other parts."""
