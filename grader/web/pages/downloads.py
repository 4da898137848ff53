"""Adding hand-ins from an LMS download, or from notebooks that came another way."""

import hashlib
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from flask import render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage

from grader.course.model import Person
from grader.course.services import downloads, identity
from grader.errors import UserError
from grader.limits import MB
from grader.lms import Sections
from grader.lms.names import folder_name
from grader.web import forms
from grader.web.pages import ASSIGNMENT, Pages
from grader.web.site import assignment, me, record, site, who

pages = Pages(__name__, "staff", f"{ASSIGNMENT}/add")
_taking_in = threading.Lock()


@pages.get("")
def form(taken: tuple[list[Person], list[str]] | None = None) -> str:
    served, questions = assignment().name in site().starters, len(identity.questions(record()))
    return render_template("staff/download.html", served=served, taken=taken, questions=questions)


@pages.post("")
@forms.refused_on(form)
def take_in() -> ResponseReturnValue:
    uploads = {folder_name(upload.filename): upload for upload in request.files.getlist("files") if upload.filename}
    if not uploads:
        raise UserError("Choose the download first.")
    if len(uploads) < len(request.files.getlist("files")):
        raise UserError("Two of these files have the same name. Rename one.")
    sections = Sections(request.form.getlist("section"), "no_other_sections" in request.form)
    replace = "replace" in request.form
    with _saved(uploads) as folder:
        try:
            people, notices = downloads.take_in(
                record(),
                assignment().name,
                [folder / name for name in uploads],
                replace=replace,
                trust_names=replace and me().manages,
                sections=sections,
                who=who(),
            )
        except UserError as error:
            error.args = (str(error).replace(f"{folder}/", ""),)
            raise
    return form((people, [notice.replace(f"{folder}/", "") for notice in notices.values()]))


@contextmanager
def _saved(uploads: Mapping[str, FileStorage]) -> Iterator[Path]:
    """A folder that holds the uploads for a while, beside the record so that no notebook can read it.

    A plain file's path says whose it is. So the same upload always gets the same folder, and no other upload gets it.
    """
    digest = hashlib.sha256()
    for upload in uploads.values():
        while chunk := upload.stream.read(MB):
            digest.update(chunk)
        upload.seek(0)
    folder = record().folder.resolve() / f".upload-{digest.hexdigest()[:16]}"
    with _taking_in:
        folder.mkdir(exist_ok=True)
        try:
            for name, upload in uploads.items():
                upload.save(folder / name)
            yield folder
        finally:
            shutil.rmtree(folder)
