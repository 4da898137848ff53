"""The staff's queue of students' requests for a regrade."""

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from grader.course.model import RegradeRequest
from grader.course.services import assignments, marking, regrades
from grader.course.services.grades import Grades
from grader.report.work import Exhibits
from grader.web import forms
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.pages.hand_ins import hand_in_of
from grader.web.site import assignment, record, who

pages = Pages(__name__, "staff")
_ONE = f"{ASSIGNMENT}/regrades/<id:request_id>"
_ANSWERED_SHOWN = 100


@pages.get("/staff/regrades")
def queue() -> str:
    every = regrades.requests(record())
    return render_template(
        "staff/regrades.html",
        waiting=[one for one in every if not one.reply],
        answered=[one for one in reversed(every) if one.reply][:_ANSWERED_SHOWN],
        titles={one.name: one.title for one in assignments.every(record())},
    )


@pages.get(_ONE)
def show(request_id: int) -> str:
    asked, grades = _request(request_id), Grades(record(), assignment().name)
    asked_about = hand_in_of(asked.hand_in)
    counting = regrades.counting(record(), asked.student, asked_about)
    hand_in = counting or asked_about
    standing = grades.of_hand_in(hand_in)
    result = grades.result(standing) if standing.grade else None
    if result:  # The question may have left the assignment since, and the student is still owed a reply.
        parts = [part for part in result.questions if part.id == asked.question]
        result = result.model_copy(update={"questions": parts, "other_code": []})
    override = marking.override_of(record(), hand_in, asked.question, asked.answer)
    return render_template(
        "staff/regrade.html",
        asked=asked,
        standing=standing,
        counts=bool(counting),
        question=result.questions[0] if result and result.questions else None,
        given=result.given if result else {},
        exhibits=Exhibits(result) if result else None,
        seen=forms.seen(override.version),
    )


@pages.post(_ONE)
@forms.refused_on(show)
def reply(request_id: int) -> ResponseReturnValue:
    asked = _request(request_id)
    score = forms.number("score") if request.form.get("score", "").strip() else None
    regrades.reply(record(), asked.id, forms.text("reply"), who=who(), score=score, seen=forms.integer("seen"))
    return forms.done(".queue", "The student can now see your reply.")


def _request(request_id: int) -> RegradeRequest:
    asked = regrades.get(record(), request_id)
    return asked if asked and asked.assignment == assignment().name else abort(404)
