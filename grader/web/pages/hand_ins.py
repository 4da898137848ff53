"""One hand-in as staff see it: its grade, its answers, and overrides of their marks."""

from dataclasses import replace

from flask import abort, g, render_template, request
from flask.typing import ResponseReturnValue

from grader.course.model import Event, HandIn, Standing
from grader.course.services import files, history, intake, marking
from grader.course.services.grades import Grades
from grader.report.text import counted
from grader.report.work import Exhibits
from grader.results import Result
from grader.web import forms
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.site import assignment, label, names_shown, record, who
from grader.web.templating import render_around

BEING_GRADED = "This hand-in is being graded, so its answers cannot be shown yet. Reload this page in a moment."
pages = Pages(__name__, "staff", f"{ASSIGNMENT}/hand-ins/<id:hand_in_id>")


@pages.app_url_defaults
def _stay_named(_endpoint: str, values: dict[str, object]) -> None:
    if "hand_in_id" in values and request.args.get("named"):
        values.setdefault("named", 1)


@pages.get("")
def summary(hand_in_id: int) -> str:
    hand_in, grades = hand_in_of(hand_in_id), draft_grades()
    standing = grades.of_hand_in(hand_in)
    return render_template(
        "staff/hand_in.html",
        standing=standing,
        result=grades.result(standing, whole=False) if standing.grade else None,
        others=intake.hand_ins(record(), assignment().name, standing.student),
        has_notebook=not isinstance(intake.work(record(), hand_in), str),
        changes=intake.changes(record(), hand_in) if hand_in.mending else "",
    )


@pages.get("/report")
def report(hand_in_id: int) -> str:
    hand_in, grades = hand_in_of(hand_in_id), draft_grades()
    standing = grades.of_hand_in(hand_in)
    if standing.grade is None:
        abort(404)
    shown = standing if names_shown() else _without_names(standing, hand_in)
    return render_around(files.report(grades, shown), "staff/report.html", standing=standing)


@pages.get("/notebook.ipynb")
def notebook(hand_in_id: int) -> ResponseReturnValue:
    return notebook_file(hand_in_of(hand_in_id), f"hand-in-{hand_in_id}.ipynb")


@pages.post("/dismiss")
def dismiss(hand_in_id: int) -> ResponseReturnValue:
    marking.dismiss(record(), hand_in_of(hand_in_id), request.form.get("flag", ""), who=who())
    return forms.done("assignment.look")


@pages.post("/choose")
def choose(hand_in_id: int) -> ResponseReturnValue:
    intake.choose(record(), hand_in_of(hand_in_id).id, who=who())
    return forms.done(".summary", "This hand-in now counts.", hand_in_id=hand_in_id)


@pages.get("/questions/<question>")
def answers(hand_in_id: int, question: str) -> str:
    hand_in, grades = hand_in_of(hand_in_id), draft_grades()
    standing = grades.of_hand_in(hand_in)
    if standing.grade is None:
        abort(409, BEING_GRADED)
    result = one_question(grades.result(standing), question)
    automatic = {answer.name: answer for answer in standing.grade.answers if answer.question == question}
    return render_template(
        "staff/overrides.html",
        standing=standing,
        question=result.questions[0],
        exhibits=Exhibits(result),
        automatic=automatic,
        decisions={name: marking.override_of(record(), hand_in, question, name) for name in automatic},
        events=events_of(standing, question),
        refused_answer=g.get("answer"),
    )


@pages.post("/questions/<question>")
@forms.refused_on(answers)
def override(hand_in_id: int, question: str) -> ResponseReturnValue:
    """Save every override that was changed on the page, or none of them."""
    hand_in, saved = hand_in_of(hand_in_id), 0
    with record().transaction():
        for name in request.form.getlist("answer"):
            g.answer = name  # For the page to name, if this one is refused.
            saved += _save_override(hand_in, question, name)
    message = f"Saved {counted(saved, 'change')}, for the student to see once published."
    return forms.done(".answers", message if saved else "Nothing changed.", hand_in_id=hand_in_id, question=question)


def _save_override(hand_in: HandIn, question: str, name: str) -> bool:
    seen = forms.integer(f"seen-{name}")
    if f"withdraw-{name}" in request.form:
        marking.withdraw(record(), hand_in, question, name, who=who(), seen=seen)
        return True
    if all(forms.text(f"{field}-{name}") == forms.text(f"was-{field}-{name}") for field in ("score", "reason")):
        return False
    score, reason = forms.number(f"score-{name}"), forms.text(f"reason-{name}")
    marking.override(record(), hand_in, question, name, score, reason, who=who(), seen=seen)
    return True


def draft_grades() -> Grades:
    """The assignment's grades as staff see them, with marks that are not yet published."""
    return Grades(record(), assignment().name, draft=True)


def hand_in_of(hand_in_id: int) -> HandIn:
    hand_in = intake.get(record(), hand_in_id)
    return hand_in if hand_in and hand_in.job.assignment == assignment().name else abort(404)


def one_question(result: Result, question: str) -> Result:
    """The result cut down to one question, which then has all the room for code and figures."""
    parts = [part for part in result.questions if part.id == question] or abort(404)
    return result.model_copy(update={"questions": parts, "other_code": []})


def events_of(standing: Standing, question: str) -> list[Event]:
    """The history of a student's marks for one question, newest first."""
    events = history.events(record(), assignment().name, standing.student)
    return [event for event in events if event.answer.rpartition(".")[0] == question]


def notebook_file(hand_in: HandIn, name: str) -> ResponseReturnValue:
    work = intake.work(record(), hand_in)
    return abort(404) if isinstance(work, str) else forms.attachment(work.notebook, name)


def _without_names(standing: Standing, hand_in: HandIn) -> Standing:
    """The receipt's notes go too, since they can quote file names."""
    student = replace(standing.student, key=label(standing.student), name="")
    hand_in = replace(hand_in, receipt=hand_in.receipt.model_copy(update={"notes": ()}))
    return replace(standing, student=student, group=None, hand_in=hand_in)
