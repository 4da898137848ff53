"""Read the fields of a form, say how large it may be, and answer it."""

import base64
import functools
import io
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from flask import abort, flash, g, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from grader.course.model import ConfirmationNeededError, ConflictError
from grader.errors import UserError
from grader.limits import MB

TEXT_CHARS = 3_000
SIGN_IN_BYTES = 100_000
UPLOAD_BYTES = 20 * MB
REQUEST_BYTES = UPLOAD_BYTES + 100_000
DOWNLOAD_BYTES = 2_000 * MB
"""Of an LMS download, which only staff can send."""
LARGEST_ID = 10**15

View = Callable[..., ResponseReturnValue]


class TooOftenError(UserError):
    """Someone has passed a limit on how often they may do this."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class File(NamedTuple):
    name: str
    data: bytes

    @property
    def encoded(self) -> str:
        return base64.b64encode(self.data).decode()


def number(name: str, blank: float | None = None) -> float:
    """A number of points, written with a decimal point or comma."""
    written = request.form.get(name, "").strip()
    if not written and blank is not None:
        return blank
    try:
        value = float(written.replace(",", "."))
    except ValueError:
        value = math.nan
    if not abs(value) <= 10_000:
        raise UserError(f"Points must be a number such as 1.5, not {written[:20]!r}.")
    return value


def text(name: str) -> str:
    written = request.form.get(name, "").replace("\r\n", "\n").strip()
    if len(written) > TEXT_CHARS:
        raise UserError(f"That text has {len(written):,} characters; the limit is {TEXT_CHARS:,}.")
    return written


def integer(name: str) -> int:
    """An id or a version from a hidden field or the address; 0 if there is none."""
    value = request.values.get(name, 0, type=int)
    return value if 0 <= value <= LARGEST_ID else abort(400)


def file(name: str, what: str) -> bytes:
    if not (upload := request.files.get(name)):
        raise UserError(f"Choose {what} first.")
    return bytes(upload.read())


def kept_file(name: str) -> File | None:
    """The file just chosen, or else the one that the `kept_file` macro carried over from the last try."""
    if upload := request.files.get(name):
        upload.seek(0)
        return File(upload.filename or "", upload.read())
    if kept_name := request.form.get(f"{name}-keep"):
        try:
            return File(kept_name, base64.b64decode(request.form.get(f"{name}-data", "")))
        except ValueError:
            abort(400)
    return None


def status_of(error: UserError) -> int:
    if isinstance(error, ConflictError | ConfirmationNeededError):
        return 409
    return 429 if isinstance(error, TooOftenError) else 400


def refused_on(page: Callable[..., str]) -> Callable[[View], View]:
    """If the view raises `UserError`, show this page again. Its template then has the error as `refusal`."""

    def decorate(view: View) -> View:
        @functools.wraps(view)
        def guarded(**address: Any) -> ResponseReturnValue:
            try:
                return view(**address)
            except UserError as error:
                g.refusal = error
                headers = {"Retry-After": str(error.seconds)} if isinstance(error, TooOftenError) else {}
                return page(**address), status_of(error), headers

        return guarded

    return decorate


def refusal() -> dict[str, Any]:
    """What every template is told of why its form was refused."""
    error = g.get("refusal")
    concerns = error.concerns if isinstance(error, ConfirmationNeededError) else {}
    problem, conflict = "" if concerns else str(error or ""), isinstance(error, ConflictError)
    return {"refusal": error, "problem": problem, "conflict": conflict, "concerns": concerns}


def confirmed() -> list[str]:
    """The concerns that the sender has read and overruled, by the `confirmation` macro."""
    return request.form.get("confirmed", "").split(",")


def seen(version: int) -> int:
    """The version that a form carries on. After a refusal it is the old one, unless the page shows the conflict."""
    return integer("seen") if "refusal" in g and not isinstance(g.refusal, ConflictError) else version


def done(endpoint: str, *messages: str, **values: Any) -> ResponseReturnValue:
    """Go on to a page, which shows the messages."""
    for message in messages:
        flash(message)
    return redirect(url_for(endpoint, **values), 303)


def attachment(data: bytes, name: str) -> ResponseReturnValue:
    return send_file(io.BytesIO(data), as_attachment=True, download_name=name)
