"""Pages that only a browser understands."""

import shutil

from tests.support.web import Reply

SETTINGS = f"browser_wait = 2\nbrowser_path = '{shutil.which('chromium')}'\n"


def scripted(script, status=200, body="", **headers):
    html = f"<!doctype html><title>App</title><div id=app></div>{body}<script>{script}</script>"
    return Reply(status, headers, html.encode())


def shows(html):
    return scripted(f"setTimeout(() => app.innerHTML = `{html}`, 100)")


def goes(url, status=200):
    return scripted(f"setTimeout(() => location.replace('{url}'), 100)", status)


def is_browser(request):
    return "Chrome" in request.headers.get("user-agent", "")


def walled(answer):
    return lambda request: answer if is_browser(request) else Reply(403)
