"""Questions for staff about two entries that may be one person."""

import re

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.course.services import identity
from grader.web import forms
from grader.web.pages import Pages
from grader.web.site import record, who

pages = Pages(__name__, "instructors", "/staff/identities")


@pages.get("")
def show() -> str:
    questions = identity.questions(record())
    return render_template("staff/identities.html", questions=questions, unrivalled=identity.unrivalled(questions))


@pages.post("")
@forms.refused_on(show)
def answer() -> ResponseReturnValue:
    same, numbers = request.form.get("same") == "yes", re.findall(r"\d{1,15}", request.form.get("questions", ""))
    identity.answer_all(record(), list(map(int, numbers)), same, who=who())
    return forms.done(".show", "They are joined." if same else "They are kept apart.")
