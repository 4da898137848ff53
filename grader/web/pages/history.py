"""Who changed what, and when."""

from flask import render_template, request

from grader.course.services import assignments, history, identity
from grader.web import forms
from grader.web.pages import Pages
from grader.web.site import record

pages = Pages(__name__, "staff", "/staff/history")
_PER_PAGE = 200


@pages.get("")
def show() -> str:
    name, person = request.args.get("of") or None, identity.person(record(), forms.integer("person"))
    events = history.events(record(), name, person, before=forms.integer("before") or None, most=_PER_PAGE + 1)
    return render_template(
        "staff/history.html",
        events=events[:_PER_PAGE],
        more=len(events) > _PER_PAGE,
        titles={one.name: one.title for one in assignments.every(record())},
        chosen=name,
        student=person,
    )
