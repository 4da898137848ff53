"""Signing in and out: the only pages that need no link."""

from flask import Response, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.course.model import Person
from grader.course.services import access
from grader.report import STYLESHEET
from grader.web import sessions
from grader.web.pages import Pages
from grader.web.site import record

pages = Pages(__name__, "anyone")


def home_of(person: Person) -> str:
    return url_for("course.home" if person.is_staff else "student.home")


@pages.get("/")
def home() -> ResponseReturnValue:
    return redirect(home_of(g.person) if g.person else url_for(".sign_in"))


@pages.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("sign_in.html")
    token = request.form.get("link", "").rpartition("#")[2].strip()
    if (person := sessions.start(token)) is None:
        problem = "This link is incomplete, or it has been revoked or replaced. Ask your teacher for a new one."
        return render_template("sign_in.html", problem=problem), 403
    access.note_opened(record(), token)
    return redirect(home_of(person), 303)


@pages.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    sessions.end()
    if sessions.framed_by():  # The LMS may not frame the page for links.
        return render_template("lti/signed_out.html")
    return redirect(url_for(".sign_in"), 303)


@pages.get("/report.css")
def stylesheet() -> Response:
    return Response(STYLESHEET, mimetype="text/css", headers={"Cache-Control": "max-age=600"})
