"""What a store remembers of itself."""

import json
from typing import Any

from weblinks.store.models.base import Fact


def recall(name: str) -> Any:
    fact = Fact.get_or_none(Fact.name == name)
    return json.loads(fact.value) if fact else None


def remember(name: str, value: object) -> None:
    Fact.insert(name=name, value=json.dumps(value)).on_conflict_replace().execute()
