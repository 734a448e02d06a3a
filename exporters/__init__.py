"""What people read: tester pages, feeds and listings. The only Jinja."""
