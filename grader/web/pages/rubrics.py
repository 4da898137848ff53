"""Changing what a rubric's items are worth."""

from flask import abort, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from grader.course.services import marking
from grader.web import forms
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.site import assignment, record, who

pages = Pages(__name__, "staff", f"{ASSIGNMENT}/rubric/<question>")


@pages.get("")
def show(question: str) -> str:
    source = assignment().rubrics.get(question) or abort(404)
    return render_template(
        "staff/rubric.html",
        question=question,
        rubric=marking.rubric(record(), assignment().name, question),
        original={item.key: item.points for item in source.items},
        most=assignment().written_points[question],
        back=_back(question),
    )


@pages.post("")
@forms.refused_on(show)
def save(question: str) -> ResponseReturnValue:
    name, source = assignment().name, assignment().rubrics.get(question) or abort(404)
    with record().transaction():
        in_force = marking.rubric(record(), name, question)
        for item in source.items:
            points, seen = forms.number(f"points-{item.key}"), forms.integer(f"seen-{item.key}")
            if points not in (forms.number(f"was-{item.key}"), in_force[item.key].points):
                edit = None if points == item.points else points
                marking.set_points(record(), name, question, item.key, edit, who=who(), seen=seen)
    flash("The points now hold for every answer to this question.")
    attainable = sum(max(item.points, 0) for item in marking.rubric(record(), name, question).values())
    if round(attainable - (most := assignment().written_points[question]), 6):
        effect = "Nobody can reach full marks by the items alone" if attainable < most else f"Marks stop at {most:g}"
        flash(f"The items add up to {attainable:g}, but the answer is worth {most:g}. {effect}.")
    return redirect(_back(question), 303)


def _back(question: str) -> str:
    if hand_in_id := forms.integer("back"):
        return url_for("marking.show", question=question, hand_in_id=hand_in_id)
    return url_for("marking.begin", question=question)
