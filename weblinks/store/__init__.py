"""The SQLite store: models, migrations and queries. The only SQL."""
