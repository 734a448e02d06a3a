"""The routes. Reading is GET and changes nothing; every change is a POST, answered by a redirect."""

from collections.abc import Callable
from urllib.parse import urlencode

from flask import Flask, abort, redirect, request
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from weblinks.core.errors import UserError
from weblinks.exporters.templating import render
from weblinks.exporters.tester import live, triage
from weblinks.exporters.tester.edition import OVERVIEW, STYLESHEET
from weblinks.exporters.tester.live import LiveEdition
from weblinks.serving.desk import Desk
from weblinks.store.connection import open_store, snapshot
from weblinks.store.search import identify


def make_app(desk: Desk) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = 4_000_000
    _add_pages(app, desk)
    _add_actions(app, desk)

    @app.errorhandler(UserError)
    @app.errorhandler(HTTPException)
    def trouble(error: UserError | HTTPException) -> tuple[str, int]:
        """Without the store, which may be the trouble."""
        text, status = (str(error), 400) if isinstance(error, UserError) else (error.description, error.code)
        text = (text or "").replace(str(desk.config.db), desk.config.db.name)
        return render(
            "tester/trouble.html", text=text, top=request.script_root, stylesheet=f"{request.script_root}/{STYLESHEET}"
        ), status or 500

    return app


def _add_pages(app: Flask, desk: Desk) -> None:
    def shown(make: Callable[[LiveEdition], str | None]) -> Response:
        with open_store(desk.config.db), snapshot():
            html = make(desk.edition())
        if html is None:
            abort(404, "There is no such page. If it listed an issue, no webref has that issue now.")
        return Response(html, mimetype="text/html", headers={"Cache-Control": "no-store"})

    def page_number() -> int:
        return request.args.get("page", 1, type=int)

    @app.get("/", defaults={"name": OVERVIEW})
    @app.get("/<name>")
    def named(name: str) -> Response:
        return shown(lambda edition: live.named_page(edition, name))

    @app.get("/register")
    def register() -> Response:
        return shown(lambda edition: live.register_page(edition, request.args, page_number()))

    @app.get("/webref")
    def webref() -> Response:
        return shown(lambda edition: triage.webref_page(edition, identify(request.args["id"]), page_number()))

    @app.get("/triage")
    def queue() -> Response:
        only, at = request.args.get("only", ""), request.args.get("at")
        return shown(lambda edition: triage.triage_page(edition, only, identify(at) if at else None))

    # The secret is in their path, so a later run never gets an earlier one's.
    lasting = {"Cache-Control": "private, max-age=86400"}
    app.url_map.redirect_defaults = False

    @app.get(f"/{STYLESHEET}")
    def stylesheet() -> Response:
        return Response(render("tester/live.css"), mimetype="text/css", headers=lasting)

    @app.get("/keys.js")
    def script() -> Response:
        return Response(render("tester/keys.js"), mimetype="text/javascript", headers=lasting)


def _add_actions(app: Flask, desk: Desk) -> None:
    @app.post("/act")
    def act() -> Response:
        form = request.form.to_dict()
        with open_store(desk.config.db):
            number, action = identify(form.get("id", "")), form.get("action", "")
        in_queue = "only" in form
        page = f"triage?{urlencode({'only': form['only'], 'at': number})}" if in_queue else f"webref?id={number}"
        if action == "recheck":
            desk.recheck(number)
        else:
            desk.act(action, number, form, page)
        return redirect(page, 303)

    @app.post("/undo")
    def undo() -> Response:
        return redirect(desk.undo() or OVERVIEW, 303)
