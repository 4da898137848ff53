"""Marking one question's written answers across the class."""

from collections.abc import Sequence
from dataclasses import dataclass

from flask import abort, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.course.model import Answer, Mark, Standing
from grader.course.services import marking
from grader.course.services.marking import WrittenAnswer
from grader.errors import UserError
from grader.report.work import Exhibits
from grader.web import forms
from grader.web.markers import Part
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.pages.hand_ins import BEING_GRADED, draft_grades, events_of, hand_in_of, one_question
from grader.web.site import assignment, me, record, site, who

pages = Pages(__name__, "staff", f"{ASSIGNMENT}/mark/<question>")


@dataclass(frozen=True)
class Fields:
    """What the marking form holds."""

    items: tuple[str, ...] = ()
    adjustment: str = ""
    comment: str = ""
    zero: bool = False

    @classmethod
    def of(cls, mark: Mark | None) -> "Fields":
        if mark is None:
            return cls()
        adjustment = f"{mark.adjustment:g}" if mark.adjustment else ""
        return cls(mark.items, adjustment, mark.comment, not (mark.items or adjustment))

    @classmethod
    def sent(cls) -> "Fields":
        form = request.form
        return cls(tuple(form.getlist("item")), form.get("adjustment", ""), form.get("comment", ""), "zero" in form)


@pages.before_app_request
def _close_answer() -> None:
    """Whoever goes on to another staff page no longer has an answer open."""
    if g.person and request.blueprint not in ("entrance", "rubrics"):
        site().markers.close(me())


@pages.get("")
def begin(question: str) -> ResponseReturnValue:
    """Lead to the first answer that needs a mark."""
    if answers := _answers(question):
        unmarked = [answer for answer in answers if answer.points is None]
        return redirect(_url(question, (_free_to_mark(question, answers) or unmarked or answers)[0]))
    return forms.done("assignment.home", "No hand-in that counts has such an answer.")


@pages.get("/<id:hand_in_id>")
def show(question: str, hand_in_id: int) -> str:
    name, grades = assignment().name, draft_grades()
    standing = grades.of_hand_in(hand_in_of(hand_in_id))
    written = _written(standing, question) or abort(409, BEING_GRADED)
    result, answers = one_question(grades.result(standing), question), _answers(question)
    place = next((index for index, other in enumerate(answers) if other.digest == written.digest), None)
    decision, rubric = grades.mark(question, written.digest), marking.rubric(record(), name, question)
    decisions = sorted((answer.decision for answer in answers), key=lambda one: one.version)
    markers, part = site().markers, Part(name, question)
    markers.open(me(), part, written.digest)
    return render_template(
        "staff/marking.html",
        standing=standing,
        question=result.questions[0],
        answer=next(answer for answer in result.questions[0].answers if answer.name == written.name),
        work=Exhibits(result).questions[0],
        given=result.given,
        digest=written.digest,
        shared=None if place is None else answers[place],
        place=place,
        total=len(answers),
        marked=sum(answer.points is not None for answer in answers),
        previous=_url(question, answers[place - 1]) if place else "",
        following=_url(question, answers[place + 1]) if place is not None and answers[place + 1 :] else "",
        rubric=rubric,
        decision=decision,
        points=decision.value.points(rubric, written.max_score) if decision.value else None,
        fields=Fields.sent() if "refusal" in g else Fields.of(decision.value),
        seen=forms.seen(decision.version),
        comments=markers.comment_lines(part, (one.value.comment for one in decisions if one.value)),
        reader=markers.others(me(), part).get(written.digest),
        events=[event for event in events_of(standing, question) if event.answer == f"{question}.{written.name}"],
    )


@pages.post("/<id:hand_in_id>")
@forms.refused_on(show)
def save(question: str, hand_in_id: int) -> ResponseReturnValue:
    digest, hand_in = request.form.get("digest", ""), hand_in_of(hand_in_id)
    written = _written(draft_grades().of_hand_in(hand_in), question)
    if written and written.digest != digest:
        raise UserError("A regrade has changed this answer since you opened it. Read it again, then save.")
    mark = None if "unmark" in request.form else _sent_mark()
    if draft_grades().mark(question, digest).value != mark:
        marking.mark(record(), assignment().name, question, digest, mark, who=who(), seen=forms.integer("seen"))
    if mark is None:
        return forms.done(".show", "The answer is unmarked again.", question=question, hand_in_id=hand_in_id)
    answers = _answers(question)
    # Overrides outweigh a mark, so the marker must not leave thinking that it has reached everyone.
    if any(answer.overridden for answer in answers if answer.digest == digest):
        flash("Saved, but that answer has an override, which stands until it is withdrawn.")
    later, earlier = [one for one in answers if one.digest > digest], [one for one in answers if one.digest < digest]
    steps = {"following": later, "previous": earlier[::-1]}
    if onward := steps.get(request.form.get("then", "")) or _free_to_mark(question, later + earlier):
        return redirect(_url(question, onward[0]), 303)
    rest = "" if all(answer.points for answer in answers) else ", but for what others have open"
    return forms.done("assignment.home", f"Question {question} is marked{rest}.")


def _sent_mark() -> Mark:
    fields, adjustment = Fields.sent(), forms.number("adjustment", blank=0)
    if fields.zero == bool(fields.items or adjustment):
        raise UserError("Choose either what the answer earns, or “No points”.")
    return Mark(fields.items, adjustment, forms.text("comment"))


def _written(standing: Standing, question: str) -> Answer | None:
    """The question's written answer, or None while the hand-in is being graded."""
    if standing.grade is None:
        return None
    answers = (answer for answer in standing.grade.answers if answer.question == question)
    return next((answer for answer in answers if answer.verdict == "pending"), None) or abort(404)


def _answers(question: str) -> list[WrittenAnswer]:
    """In the order of their digests, which marking does not change and which says nothing of names."""
    if question not in assignment().written_points:
        abort(404)
    return marking.written(record(), assignment().name, question)


def _free_to_mark(question: str, answers: Sequence[WrittenAnswer]) -> list[WrittenAnswer]:
    """The unmarked answers that nobody else has open, so that several people can share a question."""
    taken = site().markers.others(me(), Part(assignment().name, question))
    return [answer for answer in answers if answer.points is None and answer.digest not in taken]


def _url(question: str, answer: WrittenAnswer) -> str:
    return url_for(".show", question=question, hand_in_id=answer.hand_ins[0].id)
