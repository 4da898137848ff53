"""The staff's pages for one assignment: what is left to mark, what needs a look, and the class at a glance."""

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.course.services import assignments, files, gradebook, identity, marking, upgrades
from grader.course.services.grades import Grades
from grader.errors import GraderError
from grader.web import forms
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.site import assignment, record, site, who
from grader.web.templating import render_around

pages = Pages(__name__, "staff", ASSIGNMENT)
_PATIENCE_SECONDS = 0.5


@pages.get("")
def home() -> str:
    name = assignment().name
    progress = marking.progress(record(), name)
    written = [question for question in assignment().outline.questions if question.id in assignment().written_points]
    return render_template(
        "staff/assignment.html",
        counts=gradebook.counts(record(), name),
        students=len(identity.students(record())),
        written=[(question, *progress.get(question.id, (0, 0))) for question in written],
        notices=assignments.notices(record(), name),
        upgraded=upgrades.is_waiting(record(), name),
    )


@pages.get("/look")
def look() -> str:
    everyone = Grades(record(), assignment().name, draft=True).everyone()
    flagged = {one.hand_in.id: (one.hand_in.job.work, one) for one in everyone if one.hand_in and one.flags}
    # By the work's digest, since the record's own order is that of the names.
    in_order = [one for _, one in sorted(flagged.values(), key=lambda pair: pair[0])]
    return render_template("staff/look.html", flagged=in_order, common=marking.common_flags(everyone))


@pages.post("/look")
def dismiss_all() -> ResponseReturnValue:
    """Dismiss one reason for those hand-ins that the page listed with it."""
    shown, message = request.form.get("hand_ins", "").split(), forms.text("message")
    with record().transaction():
        common = marking.common_flags(Grades(record(), assignment().name, draft=True).everyone())
        for hand_in, flag in common.get(message, []):
            if str(hand_in.id) in shown:
                marking.dismiss(record(), hand_in, flag.key, who=who())
    return forms.done(".look")


@pages.get("/class/index.html")
def overview() -> str:
    """Show index.html itself. If bringing it up to date takes too long, show it as it is and say so."""
    index = files.folder_of(Grades(record(), assignment().name)) / "index.html"
    up_to_date = site().background.write_files_within(_PATIENCE_SECONDS if index.exists() else None)
    if not index.exists():
        raise GraderError(f"{index} could not be written.")
    return render_around(index.read_text(encoding="utf-8"), "staff/class.html", up_to_date=up_to_date)


@pages.get("/class/<key>/report.html")
def student(key: str) -> ResponseReturnValue:
    """Lead to the student's hand-in that counts. The address is the one that index.html links to."""
    person = identity.by_key(record(), key) or abort(404)
    if hand_in := Grades(record(), assignment().name).of(person).hand_in:
        return redirect(url_for("hand_ins.summary", hand_in_id=hand_in.id, named=1))
    return forms.done(".home", f"{person} has not handed this in.")


@pages.get("/grades.csv")
def grades_file() -> ResponseReturnValue:
    data = files.grades_csv(Grades(record(), assignment().name))
    return forms.attachment(data, f"{assignment().name}-grades.csv")
