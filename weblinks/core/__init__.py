"""Pure rules: no Scrapy, no Peewee, no I/O."""
