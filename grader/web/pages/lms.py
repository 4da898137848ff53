"""The instructor connects an LMS: register it, bind its course, and rotate the key."""

import json

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader.course.model.lti import Platform
from grader.course.services import identity, members, platforms
from grader.errors import UserError
from grader.lti import keys
from grader.web import forms
from grader.web.pages import Pages
from grader.web.pages.lti import tool
from grader.web.site import record, site, who

pages = Pages(__name__, "instructors", "/staff/settings/lms")


@pages.get("")
def show(invitation: str = "") -> str:
    return render_template(
        "staff/lms.html",
        tool=tool(),
        canvas=json.dumps(tool().canvas_configuration(), indent=2, ensure_ascii=False),
        platform=platforms.platform(record()),
        bound=platforms.bound(record()),
        candidates=platforms.candidates(record()),
        origins=sorted(platforms.origins(record())),
        students={one for one in members.students(record()).values() if not one.removed},
        left=members.left(record()),
        kept_out=members.kept_out(record()),
        questions=len(identity.questions(record())),
        read_at=members.last_read(record()),
        keys=keys.stored(record()),
        invitation=invitation,
        invitation_days=platforms.INVITATION_DAYS,
        old_key_days=keys.OLD_KEY_DAYS,
    )


@pages.post("/invitation")
@forms.refused_on(show)
def invite() -> str:
    _require_https()
    return show(invitation=f"{tool().url}/lti/register/{platforms.invite(record(), who=who())}")


@pages.post("/platform")
@forms.refused_on(show)
def register() -> ResponseReturnValue:
    _require_https()
    values = {name: forms.text(name) for name in Platform.model_fields}
    platforms.register(record(), Platform(**values), trial=tool().trial, who=who())
    return forms.done(".show", "The LMS is registered.")


@pages.post("/course")
@forms.refused_on(show)
def bind() -> ResponseReturnValue:
    bound = platforms.bind(record(), request.form.get("code", ""), who=who())
    site().sync.now()
    return forms.done(".show", f"{bound.title or 'The course'} is bound. Open the tool from it again.")


@pages.post("/roster")
@forms.refused_on(show)
def read_roster() -> ResponseReturnValue:
    site().sync.now()
    return forms.done(".show", "The roster is being read. Reload in a moment.")


@pages.post("/let-back")
@forms.refused_on(show)
def let_back() -> ResponseReturnValue:
    person = members.let_back(record(), forms.integer("person"), who=who())
    return forms.done(".show", f"{person} can open the tool again.")


@pages.post("/key")
@forms.refused_on(show)
def rotate() -> ResponseReturnValue:
    keys.rotate(record(), keep_old=request.form.get("old") != "withdraw", who=who())
    return forms.done(".show", "A new key is in use. The LMS fetches it by itself.")


@pages.post("/disconnect")
@forms.refused_on(show)
def disconnect() -> ResponseReturnValue:
    platforms.disconnect(record(), who=who())
    return forms.done(".show", "The LMS is disconnected.")


def _require_https() -> None:
    if not tool().usable:
        raise UserError("An LMS needs HTTPS. Start the server behind a proxy, with --url https://...")
