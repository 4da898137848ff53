"""A student's pages. An address names a hand-in by the student's own count, so none can name another's work."""

from datetime import UTC, datetime
from typing import Any

from flask import abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.course.model import Assignment, HandIn
from grader.course.services import assignments, files, intake, queue, regrades
from grader.course.services.grades import Grades
from grader.web import forms, uploads
from grader.web.pages import Pages
from grader.web.pages.hand_ins import notebook_file
from grader.web.site import assignment, me, record, site
from grader.web.templating import render_around

pages = Pages(__name__, "students", "/me")
_ONE = "/<assignment>/hand-ins/<id:number>"


@pages.get("")
def home() -> ResponseReturnValue:
    every = _assignments()
    if len(every) == 1:
        return redirect(url_for(".show", assignment=every[0].name))
    rows = [(one, Grades(record(), one.name).of(me()), intake.allowance(record(), one.name, me())) for one in every]
    return render_template("student/course.html", rows=rows, requests=regrades.requests(record(), student=me()))


@pages.get("/<assignment>")
def show() -> str:
    name, own = assignment().name, _hand_ins()
    if not intake.is_shown(record(), name, me()):
        abort(400 if "refusal" in g else 403, "This assignment is closed, and takes no hand-ins.")
    grades = Grades(record(), name)
    return render_template(
        "student/assignment.html",
        standing=grades.of(me()),
        hand_ins=[(grades.of(me(), one), _file_names(one)) for one in own],
        numbers={one.id: number for number, one in enumerate(own, 1)},
        allowance=intake.allowance(record(), name, me()),
        served=name in site().starters,
        requests=regrades.requests(record(), name, me()),
        most_bytes=forms.UPLOAD_BYTES,
        too_large=uploads.TOO_LARGE,
        alone=len(_assignments()) == 1,
    )


@pages.get("/<assignment>/starter.zip")
def starter() -> ResponseReturnValue:
    name = assignment().name
    if name not in site().starters or not assignment().policy.takes_work:
        abort(404)
    return forms.attachment(site().starters[name](me()), f"{name}.zip")


@pages.post("/<assignment>/hand-ins")
@forms.refused_on(show)
def hand_in() -> ResponseReturnValue:
    now, name = datetime.now(UTC), assignment().name
    if name not in site().starters:
        abort(404)
    uploads.count_upload()
    file_name, work = uploads.read_upload()
    received = intake.hand_in(record(), name, me(), work, file_name, confirmed=forms.confirmed(), now=now)
    number = [one.id for one in _hand_ins()].index(received.hand_in.id) + 1
    # One that the form's page did not list yet came from this same form, as after a double click.
    repeated = not received.new and number <= forms.integer("listed")
    return redirect(url_for(".report", number=number, repeated=1 if repeated else None), 303)


@pages.get(_ONE)
def report(number: int) -> str:
    own = _hand_in(number)
    if own.waiting:
        return render_template("student/progress.html", hand_in=own, number=number, progress=progress(number))
    changes = intake.changes(record(), own) if own.mending else ""
    return render_around(_report(own), "student/report.html", hand_in=own, number=number, changes=changes)


@pages.get(f"{_ONE}/progress")
def progress(number: int) -> dict[str, Any]:
    """`again` is the number of seconds after which it is worth asking anew."""
    own, background = _hand_in(number), site().background
    if not own.waiting:
        return {"graded": True, "text": "Your report is ready.", "share": 1, "again": 0}
    done, total = background.progress.get(own.job, (0, 0))
    if total:
        text, again = f"Running: {done} of {total} cells done." if done < total else "Checking your answers.", 0.15
    elif background.trouble or own.job in background.failures:
        text, again = "The grader has a problem. Your hand-in is safe, and will be graded once that is mended.", 5
    elif own.job in (jobs := queue.waiting(record())) and (ahead := jobs.index(own.job)):
        text, again = f"In the queue, with {ahead} ahead of you.", min(0.3 * ahead, 5)
    else:
        text, again = "Your notebook is being graded.", 0.15
    return {"graded": False, "text": text, "share": done / (total + 1), "again": again}


@pages.get(f"{_ONE}/report.html")
def report_file(number: int) -> ResponseReturnValue:
    return forms.attachment(_report(_hand_in(number)).encode(), f"{assignment().name}-report-{number}.html")


@pages.get(f"{_ONE}/notebook.ipynb")
def notebook(number: int) -> ResponseReturnValue:
    return notebook_file(_hand_in(number), f"{assignment().name}-{number}.ipynb")


@pages.get(f"{_ONE}/regrade")
def regrade_form(number: int) -> str:
    grade = Grades(record(), assignment().name).of(me(), _hand_in(number)).grade or abort(404)
    return render_template("student/regrade.html", grade=grade, number=number)


@pages.post(f"{_ONE}/regrade")
@forms.refused_on(regrade_form)
def ask_regrade(number: int) -> ResponseReturnValue:
    question, _, name = request.form.get("answer", "").rpartition(".")
    regrades.ask(record(), me(), _hand_in(number), question, name, forms.text("message"))
    return forms.done(".show", "Your request is with the staff. Their reply will appear on this page.")


def _assignments() -> list[Assignment]:
    return [one for one in assignments.every(record()) if intake.is_shown(record(), one.name, me())]


def _hand_ins() -> list[HandIn]:
    return intake.hand_ins(record(), assignment().name, me())


def _hand_in(number: int) -> HandIn:
    own = _hand_ins()
    return own[number - 1] if 1 <= number <= len(own) else abort(404)


def _file_names(hand_in: HandIn) -> list[str] | None:
    """The files that came with the notebook, or None if there is no notebook."""
    work = intake.work(record(), hand_in)
    return None if isinstance(work, str) else sorted(work.files)


def _report(hand_in: HandIn) -> str:
    grades = Grades(record(), assignment().name)
    standing = grades.of(me(), hand_in)
    return files.report(grades, standing) if standing.grade else abort(404)
