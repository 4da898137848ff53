"""Grades and feedback for the LMS."""

import threading
from pathlib import Path

from flask import abort, g, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from grader.course.services import assignments, export
from grader.errors import UserError
from grader.lms import read_groups
from grader.web import forms
from grader.web.pages import Pages
from grader.web.site import record, site, who

pages = Pages(__name__, "staff", "/staff/export")
_PENALTY_CHOICES: dict[str, export.PenaltyBy] = {"grader": "grader", "canvas": "canvas"}
_exporting = threading.Lock()


@pages.get("")
def form(done: export.Export | None = None) -> str:
    every, error = assignments.every(record()), g.get("refusal")
    return render_template(
        "staff/export.html",
        assignments=every,
        chosen=request.values.getlist("name") or [one.name for one in every if len(every) == 1],
        systems=export.SYSTEMS,
        sheet=forms.kept_file("sheet"),
        group_list=forms.kept_file("groups"),
        done=done,
        url_of=_offer,
        not_final=error if isinstance(error, export.NotFinalError) else None,
        ask_whose_penalty=isinstance(error, export.WhosePenaltyError) or "penalty_by" in request.form,
    )


@pages.post("")
@forms.refused_on(form)
def run() -> ResponseReturnValue:
    sheet, group_list, names = forms.kept_file("sheet"), forms.kept_file("groups"), request.form.getlist("name")
    columns = [request.form.get(f"column-{name}", "").strip() for name in names]
    if not names:
        raise UserError("Choose at least one assignment.")
    with _exporting:
        done = export.export(
            record(),
            names,
            request.form.get("lms", ""),
            sheet.data if sheet else None,
            columns=columns if any(columns) else (),
            groups=read_groups(group_list.data) if group_list else None,
            automatic_only="automatic_only" in request.form,
            leave_out=[line.strip() for line in request.form.get("leave_out", "").splitlines() if line.strip()],
            penalty_by=_PENALTY_CHOICES.get(request.form.get("penalty_by", "")),
            who=who(),
        )
        return form(done)


@pages.get("/<stamp>")
def download(stamp: str) -> ResponseReturnValue:
    path = site().exports.get(stamp)
    if path is None or not path.is_file() or _stamp(path) != stamp:
        abort(409, "This export has been replaced, perhaps with another sheet or other choices. Export once more.")
    # Several assignments' feedback must not arrive under one name.
    name = path.name if path.parent == record().folder.resolve() else f"{path.parent.name}-{path.name}"
    return send_file(path, as_attachment=True, download_name=name, conditional=False)


def _offer(path: Path) -> str:
    """The address of this very export, so that nobody downloads a colleague's later one unawares."""
    site().exports[stamp := _stamp(path)] = path.resolve()
    return url_for(".download", stamp=stamp)


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_ino}-{status.st_mtime_ns}"
