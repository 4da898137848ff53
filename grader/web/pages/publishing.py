"""Letting changed grades reach students: people's marks, and what an upgrade of the grader would move.

Each form carries a token of the list that it showed, and is refused if the list has changed since.
"""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.course.model import Points
from grader.course.services import publishing, upgrades
from grader.report.text import counted
from grader.web import forms
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.site import assignment, label, record, who

pages = Pages(__name__, "staff", ASSIGNMENT)


@pages.get("/publish")
def preview() -> str:
    listed = publishing.preview(record(), assignment().name)
    students = {student.id: student for change in listed.changes for student in change.students}
    labels = {number: label(student) for number, student in students.items()}
    rows: dict[tuple[str, str, Points | None, Points | None], list[str]] = {}
    for change in listed.changes:
        row = rows.setdefault((change.question, change.answer, change.before, change.after), [])
        row += (labels[student.id] for student in change.students)
    return render_template("staff/publish.html", preview=listed, rows=rows, students=len(labels))


@pages.post("/publish")
@forms.refused_on(preview)
def publish() -> ResponseReturnValue:
    count = publishing.publish(record(), assignment().name, request.form.get("token", ""), who=who())
    return forms.done("assignment.home", f"Published {counted(count, 'mark')}.")


@pages.get("/upgrade")
def upgrade() -> str:
    listed, waiting = upgrades.pending(record(), assignment().name), upgrades.is_waiting(record(), assignment().name)
    return render_template("staff/upgrade.html", upgrade=listed, waiting=waiting)


@pages.post("/upgrade")
@forms.refused_on(upgrade)
def agree() -> ResponseReturnValue:
    upgrades.accept(record(), assignment().name, request.form.get("token", ""), who=who())
    return forms.done("assignment.home", "The new grades now count.")
