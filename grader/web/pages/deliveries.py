"""Which of an assignment's grades have reached the LMS, and why the others have not."""

from collections import Counter

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.course.model.lti import State
from grader.course.services import outbox, platforms
from grader.report.text import counted
from grader.web import forms
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.site import assignment, record, site, who

pages = Pages(__name__, "staff", f"{ASSIGNMENT}/lms")

_CHOICES: dict[str, tuple[State, ...]] = {
    "failed": ("waiting", "refused"),
    "overtaken": ("overtaken",),
    "all": ("waiting", "refused", "overtaken", "delivered"),
}


@pages.app_template_global()
def has_lms() -> bool:
    return platforms.bound(record()) is not None


@pages.app_template_global()
def undelivered(name: str) -> int:
    return outbox.failing(record(), name)


@pages.get("")
def show() -> str:
    name = assignment().name
    lines = outbox.lines(record(), name) if has_lms() else []
    return render_template(
        "staff/deliveries.html",
        lines=lines,
        counts=Counter(line.state for line in lines),
        columns=list(outbox.columns(record()).values()).count(name),
        making=name in outbox.columns_to_make(record()),
    )


@pages.post("/again")
def send_again() -> ResponseReturnValue:
    count = outbox.send_again(record(), assignment().name, _CHOICES.get(request.form.get("which", ""), ()), who=who())
    site().sync.now()
    return forms.done(".show", f"Sending {counted(count, 'grade')}.")


@pages.post("/column")
def make_column() -> ResponseReturnValue:
    if has_lms():
        outbox.want_column(record(), assignment().name)
        site().sync.now()
    return forms.done(".show")
