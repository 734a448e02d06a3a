"""What a browser last made of a webref."""

import peewee

from weblinks.store.models.base import Table
from weblinks.store.models.register import Webref


class BrowserOpinion(Table):
    webref = peewee.ForeignKeyField(Webref, primary_key=True, on_update="CASCADE", on_delete="CASCADE")
    url = peewee.TextField()  # what it opened; the opinion lapses if the webref is edited
    verdict = peewee.TextField()  # JSON
    evidence = peewee.TextField()  # what the plain check saw
    given_at = peewee.TextField()
