"""Correcting a copy of a hand-in, such as a typo or a path, so that it is graded again."""

import json

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from grader.course.model import HandIn
from grader.course.services import intake
from grader.errors import UserError
from grader.notebooks import Cell, UnreadableError, read_cells
from grader.report.text import visible
from grader.web import forms
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.pages.hand_ins import draft_grades, hand_in_of
from grader.web.site import record, who

pages = Pages(__name__, "staff", f"{ASSIGNMENT}/hand-ins/<id:hand_in_id>/mend")


@pages.get("")
def form(hand_in_id: int) -> str:
    hand_in = hand_in_of(hand_in_id)
    standing = (grades := draft_grades()).of_hand_in(hand_in)
    result = grades.result(standing) if standing.grade else None
    ran = [*result.other_code, *(cell for question in result.questions for cell in question.code)] if result else []
    return render_template(
        "staff/mend.html",
        standing=standing,
        cells=_code_cells(_notebook(hand_in)),
        result=result,
        errors={cell.cell: cell.faults[0] for cell in reversed(ran) if cell.faults},
    )


@pages.post("")
@forms.refused_on(form)
def save(hand_in_id: int) -> ResponseReturnValue:
    hand_in = hand_in_of(hand_in_id)
    upload = request.files.get("notebook")
    notebook = upload.read() if upload else _edited(_notebook(hand_in))
    reason, deduction = forms.text("reason"), forms.number("deduction", blank=0)
    mended = intake.mend(record(), hand_in.id, notebook, reason, deduction, who=who())
    return forms.done("hand_ins.summary", "The mended copy now counts. The original is kept.", hand_in_id=mended.id)


def _notebook(hand_in: HandIn) -> bytes:
    work = intake.work(record(), hand_in)
    return abort(404) if isinstance(work, str) else work.notebook


def _code_cells(notebook: bytes) -> list[Cell]:
    """The cells that the form offers. A damaged notebook, or one in an old format, must be uploaded instead."""
    try:
        cells = read_cells(notebook)
    except UnreadableError:
        return []
    return [cell for cell in cells if cell.kind == "code"] if "cells" in json.loads(notebook, strict=False) else []


def _edited(notebook: bytes) -> bytes:
    """The notebook with the form's changes to its cells."""
    edits = {}
    for cell in _code_cells(notebook):
        shown = visible(cell.source)
        if (source := request.form.get(f"cell-{cell.number}", shown).replace("\r\n", "\n")) != shown:
            edits[cell.number - 1] = source
    if not edits:
        raise UserError("Nothing was changed. Edit a cell, or choose a mended notebook.")
    stored = json.loads(notebook, strict=False)
    for index, source in edits.items():
        stored["cells"][index]["source"] = source
    return json.dumps(stored, indent=1).encode()
