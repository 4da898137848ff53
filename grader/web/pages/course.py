"""The staff's pages for the whole course: what is left to do, and the gradebook."""

import re
from collections import Counter

from flask import redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.course.services import assignments, files, gradebook, identity, queue, regrades, upgrades
from grader.web import forms
from grader.web.pages import Pages
from grader.web.site import record, site

pages = Pages(__name__, "staff", "/staff")


@pages.get("")
def home() -> str:
    every, failures = assignments.every(record()), site().background.failures.copy()
    failed = Counter((job.assignment, failures[job]) for job in queue.waiting(record()) if job in failures)
    behind = _catch_up_later()
    return render_template(
        "staff/course.html",
        behind=behind,
        students=len(identity.students(record())),
        assignments=[(one, gradebook.counts(record(), one.name, as_cached=behind)) for one in every],
        upgraded=[one for one in every if upgrades.is_waiting(record(), one.name)],
        failed=failed.most_common(),
        requests=len(regrades.requests(record(), open_only=True)),
        questions=len(identity.questions(record())),
    )


@pages.get("/gradebook")
def grade_table() -> str:
    behind = _catch_up_later()
    book = gradebook.gradebook(record(), as_cached=behind)
    # Adding each student to these is much quicker than `url_for` for every cell.
    addresses = [url_for("assignment.overview", assignment=one.name).rpartition("/")[0] for one in book.assignments]
    return render_template("staff/gradebook.html", book=book, addresses=addresses, behind=behind)


@pages.get("/gradebook.csv")
def gradebook_file() -> ResponseReturnValue:
    return forms.attachment(files.course_grades_csv(record()), "gradebook.csv")


@pages.post("/retry")
def retry() -> ResponseReturnValue:
    site().background.retry()
    return forms.done(".home", "Trying again.")


@pages.post("/names")
def show_names() -> ResponseReturnValue:
    session["names"] = request.form.get("show") == "1"
    back = request.form.get("back", "")
    ours = re.fullmatch(r"/staff(/.*)?", back)
    return redirect(request.script_root + back if ours else url_for(".home"), 303)


def _catch_up_later() -> bool:
    """Leave a gradebook that is far behind to the background, and say so."""
    if behind := gradebook.is_far_behind(record()):
        site().background.write_files_within(0)
    return behind
