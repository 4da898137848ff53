"""The Flask application: who may open which page, and how a refusal is shown."""

from typing import Any

from flask import Flask, Response, abort, current_app, g, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException, SecurityError
from werkzeug.routing import IntegerConverter, Map

from grader.errors import GraderError, UserError
from grader.limits import MB
from grader.web import forms, pages, sessions, templating
from grader.web.site import Site, site
from grader.web.site import assignment as named_assignment
from grader.web.uploads import TOO_LARGE

_EXPLANATIONS = {
    404: "There is nothing at this address.",
    405: "This address only takes a form, so there is nothing to show here.",
    500: "The server failed. Nothing that it had confirmed is lost. Try again, and tell the staff if it goes on.",
}


class _Id(IntegerConverter):
    """A number that the record can hold."""

    def __init__(self, url_map: Map) -> None:
        super().__init__(url_map, max=forms.LARGEST_ID)


def create_app(served: Site) -> Flask:
    app = Flask(__package__)
    app.extensions["grader"] = served
    # These two redirect to a whole address, which is wrong behind a proxy that changes the Host header.
    app.url_map.strict_slashes = app.url_map.merge_slashes = False
    app.url_map.converters["id"] = _Id
    app.config.update(SEND_FILE_MAX_AGE_DEFAULT=600)
    templating.install(app)
    app.url_value_preprocessor(_take_assignment)
    app.url_defaults(_keep_assignment)
    app.before_request(served.background.begin_request)
    app.teardown_request(served.background.end_request)
    app.before_request(_admit)  # Before the check of forms, so that a stranger's upload is never parsed.
    sessions.install(app, served)
    app.after_request(_note_change)
    for kind in (HTTPException, UserError, GraderError):
        app.register_error_handler(kind, _refuse)
    for group in pages.every():
        app.register_blueprint(group)
    return app


def is_staff(app: Flask, cookie: str) -> bool:
    """Whether a request with this Cookie header comes from staff."""
    with app.test_request_context(headers={"Cookie": cookie}):
        person = sessions.signed_in()
    return person is not None and person.is_staff


def _take_assignment(_endpoint: str | None, values: dict[str, Any] | None) -> None:
    g.assignment_name = (values or {}).pop("assignment", "")


def _keep_assignment(endpoint: str, values: dict[str, Any]) -> None:
    """Links from an assignment's page stay in that assignment."""
    if "assignment" not in values and current_app.url_map.is_endpoint_expecting(endpoint, "assignment"):
        values["assignment"] = g.assignment_name


def _group() -> pages.Pages:
    group = current_app.blueprints[request.blueprint or ""]
    assert isinstance(group, pages.Pages)
    return group


def _admit() -> None:
    g.person, request.max_content_length = None, forms.SIGN_IN_BYTES
    if not site().address.answers_to(request.host):  # Flask's TRUSTED_HOSTS cannot hold an IPv6 address.
        raise SecurityError
    if request.endpoint == "static":
        return
    g.person = person = sessions.signed_in()
    if request.routing_exception:
        raise request.routing_exception
    group = _group()
    if group.audience == "anyone":
        return
    if person is None and sessions.framed_by():
        abort(403, "Your sign-in has ended. Open the assignment again from your course in the LMS.")
    if person is None:
        abort(403, "You are not signed in, or your link has been revoked. Open your personal link.")
    if not group.admits(person):
        abort(403, f"This page is for {group.audience}, and this browser is signed in as {person}.")
    if g.assignment_name:
        named_assignment()
    request.max_content_length = forms.DOWNLOAD_BYTES if group.name == "downloads" else forms.REQUEST_BYTES
    if person.is_staff:  # Their forms can carry a grade sheet, or each cell of a notebook.
        request.max_form_memory_size, request.max_form_parts = forms.REQUEST_BYTES, 10_000


def _note_change(response: Response) -> Response:
    if request.method == "POST" and response.status_code < 400 and _group().audience != "anyone":
        site().background.record_changed()
    return response


def _refuse(error: Exception) -> ResponseReturnValue:
    if isinstance(error, SecurityError):
        return Response("This server does not answer to that host name. See its --url.\n", 400, mimetype="text/plain")
    if isinstance(error, CSRFError):
        status, message = 400, "The form is out of date or came from another site. Go back, reload and try again."
    elif isinstance(error, HTTPException):
        status = error.code or 500
        message = _too_large() if status == 413 else _EXPLANATIONS.get(status, error.description or "")
    elif isinstance(error, UserError):
        status, message = forms.status_of(error), str(error)
    else:
        current_app.logger.error("%s", error)
        status, message = 503, "The server could not store or read this. Try again soon, and tell the staff."
    return render_template("refusal.html", message=message, status=status, refused=True), status


def _too_large() -> str:
    if request.blueprint == "student":
        return TOO_LARGE
    return f"The upload is larger than the limit of {round((request.max_content_length or 0) / MB, 1):g} MB."
