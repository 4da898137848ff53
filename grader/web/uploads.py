"""Turn the files that a student uploads into a submission, within the server's limits."""

import time

from flask import request
from limits import parse_many

from grader.errors import UserError
from grader.limits import MB
from grader.lms.names import folder_name
from grader.submission import Submission
from grader.web.forms import UPLOAD_BYTES, TooOftenError
from grader.web.site import me, site

MOST_FILES = 20
TOO_LARGE = (
    f"The upload is larger than the limit of {UPLOAD_BYTES // MB} MB. "
    "In a notebook, clear all outputs, shrink any pasted pictures, save, and try again."
)
_RATES = parse_many("10 per minute; 100 per day")


def count_upload() -> None:
    """Raise `TooOftenError` if the student has uploaded too often."""
    limiter, student = site().limiter, str(me().id)
    for rate in _RATES:
        if not limiter.hit(rate, student):
            seconds = int(limiter.get_window_stats(rate, student).reset_time - time.time()) + 1
            wait = f"{seconds} seconds" if seconds < 120 else f"{seconds // 60 + 1} minutes"
            message = f"The limit is {rate.amount} uploads a {rate.GRANULARITY.name}. Try again in {wait}."
            raise TooOftenError(message, seconds)


def read_upload() -> tuple[str, Submission]:
    """Return the notebook's name, and the work."""
    files = {folder_name(file.filename): file.read() for file in request.files.getlist("files") if file.filename}
    if not files:
        raise UserError("Choose your notebook first.")
    if len(files) > MOST_FILES:
        raise UserError(f"That is {len(files)} files; the limit is {MOST_FILES}.")
    notebooks = [name for name in files if len(files) == 1 or name.lower().endswith(".ipynb")]
    if len(notebooks) != 1:
        raise UserError(f"There are {len(notebooks)} notebooks among these files. Choose exactly one .ipynb file.")
    [name] = notebooks
    return name, Submission(files[name], {other: content for other, content in files.items() if other != name})
