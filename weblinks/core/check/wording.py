"""The words by which a page says that it is an error page."""

import re
from functools import lru_cache

from weblinks.core.check.pages import FetchedPage

_TITLE_PARTS = re.compile(r"\s+[-–—|·»:]+\s+|:\s+")
ERROR_TITLE = re.compile(
    r"""((oops|sorry)\W+)?((http\ )?(error|fehler|erreur|errore)?\ ?404(\ error)?\W*)?
        ( (the\ |this\ |that\ )?(requested\ )?((page|file|article|document|content|post|url|resource|site)\ )?
            (was\ |is\ )?not\ found
        | (the|this|that)?\ ?page\ (you\ .{0,30})?
            (does\ ?n.t\ exist|(can.?n?.t|could\ ?n.t)\ be\ found|(is\ )?no\ longer\ (exists|available))
        | (seite\ )?nicht\ gefunden | page\ (introuvable|non\ trouvée) | página\ (no|não)\ encontrada
        | pagina\ (non\ trovata|niet\ gevonden) | страница\ не\ найдена | nie\ znaleziono\ strony
        | ページが見つかりません | 页面不存在 | 页面未找到 )
      | (http\ )?(error|fehler|erreur|errore)\ 404 | 404(\ error)?""",
    re.VERBOSE,
)
# Beside other words these may name a poem or a room.
_AMBIGUOUS = re.compile(r"not found|404")
# These prove nothing alone. They count on a page that a made-up path shows too.
ERROR_PHRASE = re.compile(
    r"""\b404\b | (not|n.t|unable\ to)\ (be\ |been\ |seem\ to\ )?(found|find|exist|locate) | \bno\ such\b
      | no\ longer\ (exist|available|here) | nothing\ (was\ )?(here|found|matche) | \bno\ [\w\ ]{1,40}\ found
      | (has\ been|was)\ (removed|deleted) | nicht\ (gefunden|vorhanden) | existiert\ nicht | introuvable | n.existe\ p
      | (no|não)\ (se\ )?(ha\ |foi\ )?(encontr|exist) | non\ (trovat|esiste) | niet\ gevonden | bestaat\ niet
      | finns\ inte | hittades\ inte | ikke\ (fundet|funnet) | ei\ (enää\ )?löy[dt] | nie\ (znaleziono|istnieje)
      | nenalezen | nem\ található | bulunamadı | не\ (найден|существует|знайден)
      | 見つかりません | 不存在 | 找不到 | 未找到 | 찾을\ 수\ 없""",
    re.VERBOSE | re.IGNORECASE,
)
ERROR_NAME = re.compile(r"\b(error|oops|fehler|erreur|errore|erro|fout|virhe|błąd|ошибка)\b|エラー|错误", re.IGNORECASE)


@lru_cache(maxsize=16)  # each rule asks for those of the same title and heading
def title_parts(name: str) -> frozenset[str]:
    return frozenset(part.casefold().strip(" .!?…") for part in (name, *_TITLE_PARTS.split(name)))


def names_match(name: str, pattern: re.Pattern[str]) -> bool:
    """Tells whether a title or heading, less the site's name, is just that. To mention it is not enough."""
    return any(map(pattern.fullmatch, title_parts(name)))


def is_named(page: FetchedPage, pattern: re.Pattern[str]) -> bool:
    return any(names_match(name, pattern) for name in {page.title, page.heading})


def is_error_title(text: str) -> bool:
    return names_match(text, ERROR_TITLE)


def is_plainly_error(name: str) -> bool:
    """Tells whether a title says "not found" in a way that names no poem or room."""
    phrases = [part for part in title_parts(name) if ERROR_TITLE.fullmatch(part)]
    return not all(map(_AMBIGUOUS.fullmatch, phrases)) or is_ambiguous(name)


def is_ambiguous(text: str) -> bool:
    return bool(_AMBIGUOUS.fullmatch(text.casefold()))
