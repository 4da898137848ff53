"""Answers that are held for a person, by cause."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.course.model import Answer, Standing
from grader.course.services import held
from grader.errors import UserError
from grader.report.text import counted
from grader.results import Hold
from grader.web import forms
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.pages.hand_ins import draft_grades
from grader.web.site import assignment, record, who

pages = Pages(__name__, "staff", f"{ASSIGNMENT}/held")
_SHOWN_AT_FIRST = 3
_PER_PAGE = 50


@pages.get("")
def show() -> str:
    """Every cause with a few of its notebooks, or the one in the address with a page of them."""
    causes, grades = held.causes(record(), assignment().name), draft_grades()
    chosen = [cause for cause in causes if cause.key == request.args.get("cause")]
    start = forms.integer("start") if chosen else 0
    end = start + (_PER_PAGE if chosen else _SHOWN_AT_FIRST)

    def holds(standing: Standing, key: str) -> list[Hold]:
        """The notebook's distinct failures with this cause."""
        found = (answer.held for _, answer in grades.result(standing, whole=False).answers())
        return list({hold.model_dump_json(): hold for hold in found if hold and hold.key == key}.values())

    sections = []
    for cause in chosen or causes:
        notebooks = _by_notebook(cause.answers)
        shown = [(standing, answers, holds(standing, cause.key)) for standing, answers in notebooks[start:end]]
        sections.append((cause, len(notebooks), shown))
    return render_template("staff/held.html", sections=sections, chosen=bool(chosen), end=end)


@pages.post("")
@forms.refused_on(show)
def settle() -> ResponseReturnValue:
    form = request.form
    if form.get("marks") not in ("full", "none"):
        raise UserError("Choose what these answers earn.")
    key, full_marks, reason = form.get("cause", ""), form["marks"] == "full", forms.text("reason")
    count = held.settle(record(), assignment().name, key, full_marks, reason, who=who(), token=form.get("token", ""))
    return forms.done(".show", f"Settled {counted(count, 'answer')}, for the students to see once published.")


def _by_notebook(answers: list[tuple[Standing, Answer]]) -> list[tuple[Standing, list[Answer]]]:
    """In the order of the work's digest, which says nothing of names."""
    notebooks: dict[tuple[str, int], tuple[Standing, list[Answer]]] = {}
    for standing, answer in answers:
        assert standing.hand_in
        own = notebooks.setdefault((standing.hand_in.job.work, standing.hand_in.id), (standing, []))[1]
        if answer not in own:
            own.append(answer)
    return [notebooks[key] for key in sorted(notebooks)]
