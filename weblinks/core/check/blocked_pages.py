"""Pages that stand between us and a link that may well be alive: bot challenges, logins, maintenance notices."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from weblinks.core.check.observations import Observation, Reply
from weblinks.core.check.pages import FetchedPage
from weblinks.core.check.wording import is_error_title, is_named
from weblinks.core.urls.names import has_token, names_way_back
from weblinks.core.urls.parts import url_parts

_SHORT = 1_500  # characters of text: more than a notice has, and less than an article
_FEW_SENTENCES, _FEW_WORDS = 600, 80  # characters
_FEW_PICTURES = 3  # a logo, a captcha and an icon

_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha")
_CHALLENGE_TITLE = re.compile(
    r"""just\ a\ moment | one\ moment,?\ please | attention\ required | access\ denied | request\ rejected
      | (checking|verifying)\ (your|you|if|that).* | making\ sure\ you.re\ not\ a\ bot | are\ you\ a?\ ?(robot|human)
      | pardon\ our\ interruption | client\ challenge | ddos-guard | (robot|bot|security|browser)\ check
      | (human|bot)\ verification | (please\ )?verify\ (that\ )?you\ are\ (a\ )?human | (re|h)?captcha
      | access\ to\ this\ page\ has\ been\ denied | vercel\ security\ checkpoint | too\ many\ requests""",
    re.VERBOSE,
)
_CHALLENGE_MARKERS = (b"_cf_chl_opt", b"incapsula incident id", b"px-captcha", b"anubis_chall", b"gokuprops")
# A guarded site has these scripts on its real pages too.
_GUARD_MARKERS = (b"_incapsula_resource", b"captcha", b"challenge", b"awswaf", b"/tspd/", b"kpsdk", b"perimeterx")
_ASKS_FOR_PROOF = re.compile(
    r"""\b(not|n.t)\ an?\ (ro)?bot\b | \b(you\ are|you.re|are\ you)\ (a\ )?(real\ )?(human|person|(ro)?bot)\b
      | your\ humanity | (unusual|suspicious|automated)\ (traffic|activity|requests|access|queries)
      | (checking|verifying)\ your\ (browser|connection|request) | request\ is\ being\ verified | press\ (&|and)\ hold
      | enable\ (javascript|js)\ and\ (cookies|disable) | requested\ url\ was\ rejected
      | kein\ (ro)?bot | ein\ mensch\ sind | pas\ un\ robot | êtes\ (un\ )?humain | (eres|es|sei|é)\ u[nm]\ rob[oô]
      | geen\ robot | не\ робот | ロボットでは | 人机验证 | 安全验证""",
    re.VERBOSE | re.IGNORECASE,
)
_CONSENT = re.compile(
    r"""cookie | consent | privacy | before\ you\ (continue|go) | datenschutz | zustimm | einwillig | bevor\ sie
      | avant\ de\ continuer | confidentialité | privacidad | toestemming | eväste | samtycke
      | \b(over|least)\ (18|21)\b | \bage\ (gate|check|verification)""",
    re.VERBOSE | re.IGNORECASE,
)
_GATE_ADDRESS = re.compile(r"consent|cookie-?(wall|gate)|privacy-?gate|\bage-?gate", re.IGNORECASE)
_SHOWS = (b"<video", b"<audio", b"<frameset", b"<canvas")
_COMES_BACK = (b"location.reload", b"location.href", b"location.replace", b"location=", b"location =", b".submit(")
_LOGIN_WORDS = r"log[ _-]?[io]n|sign[ _-]?(?:in|on)|sso|auth|authwall|authori[sz]e|oauth2?|anmeld\w+|connexion"
_LOGIN_URL = re.compile(rf"(?:[/.]|wp-|service|user)(?:{_LOGIN_WORDS})(?:[/.;]|$)|//accounts?\.", re.IGNORECASE)
_LOGIN_TITLE = re.compile(rf"(please )?({_LOGIN_WORDS})( to .*| required)?")
_GATE_NAME = re.compile(
    rf"""\b({_LOGIN_WORDS} | captcha | a\ robot | are\ human | cookies? | consent | subscri\w+ | paywall
      | before\ you\ continue | over\ \d\d | age\ (gate|check|verification)
      | your\ (region|country|location|browser))\b""",
    re.VERBOSE | re.IGNORECASE,
)
_WAY_BACK = re.compile(r"[?&](next|continue|goto|dest\w*|return\w*|redir\w*)=", re.IGNORECASE)
_CAPTCHAS = (b"g-recaptcha", b"h-captcha", b"cf-turnstile")
_TROUBLE_TITLE = re.compile(
    r"""((site|website)\ )?(is\ )?((down\ for|under|scheduled)\ )?maintenance(\ mode)? | we.ll\ be\ (right\ )?back.*
      | (50\d\ )?((service|site)\ )?(temporarily\ )?unavailable | (500\ )?internal\ server\ error | database\ error
      | wartungs(arbeiten|modus)""",
    re.VERBOSE,
)


def is_short(page: FetchedPage) -> bool:
    return len(page.content.text) < _SHORT


def _is_blank(page: FetchedPage) -> bool:
    """Tells whether there is nothing to read or to look at, nor a place that an application will fill."""
    if len(page.main.text) >= _FEW_WORDS or page.main.pictures > 1 or page.mentions(*_SHOWS):
        return False
    return len(page.content.text) < _FEW_WORDS and not page.content.has_blank


def _has_challenge_name(page: FetchedPage, reply: Reply) -> bool:
    """A known challenge may explain itself at length."""
    return is_named(page, _CHALLENGE_TITLE) and (page.prose_length < _SHORT or page.mentions(*_CHALLENGE_MARKERS))


def _has_challenge_script(page: FetchedPage, reply: Reply) -> bool:
    return page.mentions(*_CHALLENGE_MARKERS) and reply.complete and is_short(page)


def _is_only_a_captcha(page: FetchedPage, reply: Reply) -> bool:
    """A form for comments or messages has further fields, and one for a newsletter asks for an address."""
    if not page.mentions(b"captcha", b"turnstile", b"altcha", b"data-sitekey") or not page.main.has_captcha:
        return False
    is_for_more = page.main.takes_message or page.main.pictures > _FEW_PICTURES or page.mentions(*_SHOWS)
    return page.prose_length < _FEW_SENTENCES and not is_for_more and not page.content.has_blank


def _asks_for_proof(page: FetchedPage, reply: Reply) -> bool:
    if not page.mentions(b"<script", b"<form", b"<iframe", b"captcha", b"rejected"):
        return False
    main = page.main
    if page.prose_length >= (_SHORT if main.has_captcha else _FEW_SENTENCES) or main.takes_message:
        return False
    is_for_more = main.articles or page.mentions(*_SHOWS)
    return not is_for_more and bool(_ASKS_FOR_PROOF.search(" ".join([page.title, *main.prose])))


def _is_only_a_guard(page: FetchedPage, reply: Reply) -> bool:
    if not (reply.complete and reply.loaded and page.mentions(b"<script", b"<iframe")):
        return False
    is_guarded = reply.status == 202 or (not page.title and page.mentions(*_GUARD_MARKERS))
    return is_guarded and _is_blank(page)


def _tests_for_scripts(page: FetchedPage, reply: Reply) -> bool:
    if not (reply.complete and reply.loaded and page.mentions(b"<script") and page.mentions(*_COMES_BACK)):
        return False
    return page.mentions(b"document.cookie", b".submit(", b"location.reload") and _is_blank(page)


def _is_only_a_script(page: FetchedPage, reply: Reply) -> bool:
    """A page that forwards its reader says where to, and an application has a title or an element to fill."""
    if page.title or not (reply.complete and reply.loaded and page.mentions(b"<script")):
        return False
    is_empty = not (page.content.text or page.content.media or page.content.has_blank or page.refresh)
    return is_empty and not page.mentions(b"<div", *_COMES_BACK)


# By what each page is known. Every rule also requires that there is nothing else to read.
_CHALLENGES: dict[str, Callable[[FetchedPage, Reply], bool]] = {
    "its title or heading is that of a challenge": _has_challenge_name,
    "it runs a known challenge": _has_challenge_script,
    "it holds a captcha and nothing else": _is_only_a_captcha,
    "it asks whether we are a robot": _asks_for_proof,
    "it is blank but for a guard's script": _is_only_a_guard,
    "it is blank but for a script that proves itself and comes back": _tests_for_scripts,
    "it is a nameless script": _is_only_a_script,
}


def is_challenge(reply: Reply) -> bool:
    """Tells whether the server wants proof of a person or a browser, whatever status it gave."""
    if not reply.headers.keys().isdisjoint(_CHALLENGE_HEADERS):
        return True
    page = reply.page
    if page is None:
        return False
    if (key := (reply.status, reply.complete)) not in page.is_challenge:  # each stage of a check asks again
        page.is_challenge[key] = _shows_challenge(page, reply)
    return page.is_challenge[key]


def _shows_challenge(page: FetchedPage, reply: Reply) -> bool:
    rules = [_has_challenge_name] if page.has_much_to_read else _CHALLENGES.values()
    if not any(holds(page, reply) for holds in rules):
        return False
    return not (is_error_title(page.title) or is_error_title(page.heading))


def comes_back_with_proof(url: str, page: FetchedPage, target: str) -> bool:
    """Tells whether a blank page's refresh only asks for the same address again, with a pass added to it."""
    here, there = url_parts(url), url_parts(target)
    if (here.host, here.path) != (there.host, there.path) or len(there.query) <= len(here.query):
        return False
    return _is_blank(page) and (has_token(there.query) or (page.content.scripted and not page.title.strip()))


def is_consent_gate(seen: Observation) -> bool:
    """Tells whether a page asks for a click in place of the page. A link to a cookie policy itself is sound."""
    page = seen.reply.page
    if page is None or (page.has_much_to_read and not seen.chain):
        return False
    if not page.mentions(b"<form", b"<button", b"<script") or _CONSENT.search(seen.url):
        return False
    final, main = url_parts(seen.final), page.main
    has_choice = bool(main.buttons or page.mentions(b"<form")) and not main.fields and not main.articles
    is_so_named = bool(_CONSENT.search(f"{page.title} {page.heading}"))
    if names_way_back(seen.url, seen.final):
        is_about_consent = is_so_named or bool(_CONSENT.search(final.host + final.path))
        return is_about_consent or (has_choice and page.prose_length < _FEW_SENTENCES)
    if seen.chain and has_choice and _GATE_ADDRESS.search(final.host + final.path):
        return True
    if not (has_choice and main.buttons) or page.prose_length >= _SHORT or main.players or main.pictures > 1:
        return False
    # A banner on a short page leaves that page a heading of its own, or a place that a script fills.
    statements = [each for each in main.prose if len(each) > _FEW_WORDS // 2]
    about_consent = sum(bool(_CONSENT.search(each)) for each in statements)
    if is_so_named:
        return about_consent > 0 or not statements
    has_own_content = page.heading or page.content.has_blank or main.pictures
    return seen.reply.loaded and 0 < about_consent == len(statements) and not has_own_content


def is_gate(seen: Observation, home: FetchedPage | None) -> bool:
    """Tells whether the page for unknown paths asks something of the reader, and so may hide real ones too."""
    page, final = seen.reply.page, url_parts(seen.final)
    assert page
    # A login box or a captcha that the home page has too is part of the site's template.
    if home and page.content.asks_password and not home.content.asks_password:
        return True
    if home and page.mentions(*_CAPTCHAS) and not home.mentions(*_CAPTCHAS):
        return True
    if seen.chain and final.path != "/" and (_WAY_BACK.search(final.query) or _GATE_NAME.search(final.path)):
        return True
    return is_short(page) and bool(_GATE_NAME.search(f"{page.title} {page.heading}"))


def is_trouble_notice(page: FetchedPage) -> bool:
    return is_named(page, _TROUBLE_TITLE) and is_short(page)


def is_login_url(url: str) -> bool:
    address = url_parts(url)
    return _LOGIN_URL.search(address.origin + address.path) is not None


def promises_return(url: str, target: str) -> bool:
    """Tells whether the target of a redirect has the path that was asked for in its query."""
    path = url_parts(url).path
    return len(path) > 1 and path in unquote(url_parts(target).query)


def is_login(seen: Observation) -> bool:
    """Tells whether we were shown a login in place of the page. A link to the login page itself is sound."""
    page = seen.reply.page
    if page is None or not (seen.chain or is_named(page, _LOGIN_TITLE)):
        return False
    asked, final = url_parts(seen.url), url_parts(seen.final)
    if is_login_url(seen.url):
        return False
    diverted = asked.path.rstrip("/") != final.path.rstrip("/")
    named = is_named(page, _LOGIN_TITLE)
    returns = promises_return(seen.url, seen.final)
    at_login = is_login_url(seen.final)
    if not (named or at_login or diverted):  # which spares most pages a parse
        return False
    if page.mentions(b"password") and page.content.asks_password:
        return named or at_login or (diverted and (returns or len(page.content.text) < _SHORT // 5))
    return at_login and (named or returns or (is_short(page) and page.mentions(b"<form", b"<script")))
