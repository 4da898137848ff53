"""Students, staff and their links.

A form that makes links carries a `request`. Sending it again, as by a double click, gives the same links.
"""

from collections.abc import Sequence

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.course.model import Person, Role
from grader.course.services import access, identity, roster
from grader.errors import UserError
from grader.lms.table import FOR_EXCEL
from grader.web import forms, sessions
from grader.web.pages import Pages
from grader.web.site import me, record, site, who

pages = Pages(__name__, "instructors", "/staff/people")


@pages.get("")
def show() -> str:
    return render_template(
        "staff/people.html",
        students=identity.students(record()),
        staff=identity.staff(record()),
        links=access.links(record()),
        unopened=len(_unopened()),
        questions=len(identity.questions(record())),
        new_request=access.new_request,
    )


@pages.post("/roster")
@forms.refused_on(show)
def import_roster() -> ResponseReturnValue:
    identities, notices = roster.read(forms.file("roster", "the roster"))
    with record().transaction():
        students, more = roster.enrol(record(), identities, who=who())
        tokens = _issue(students)
    kept = [f"Already had a link, which is unchanged: {count}."] if (count := len(students) - len(tokens)) else []
    return _show_links(tokens, [*notices, *more, *kept])


@pages.post("/unopened")
@forms.refused_on(show)
def renew_unopened() -> ResponseReturnValue:
    """For when the sheet of links is lost."""
    return _show_links(_issue(_unopened(), replace=True))


@pages.post("/staff")
@forms.refused_on(show)
def add_staff() -> ResponseReturnValue:
    with record().transaction():
        person = roster.add_staff(record(), request.form.get("name", ""), _role(), who=who())
        if not (tokens := _issue([person])):
            raise UserError(
                f"{person} is already among the staff. Open their page for a new link, or use another name."
            )
    return _show_links(tokens)


@pages.get("/links/<batch>")
def links(batch: str) -> str:
    made = site().new_links.find(me(), batch) or abort(410, "The server no longer has these links. Make new ones.")
    tokens = {holder: token for holder, token in made.tokens.items() if access.holder(record(), token)}
    link = site().address.link
    return render_template(
        "staff/links.html",
        links={holder: link(token) for holder, token in tokens.items()},
        sheet=forms.File("links.csv", access.sheet(tokens, link).encode(FOR_EXCEL)),
        notices=made.notices,
        questions=len(identity.questions(record())),
    )


@pages.get("/<id:person_id>")
def person(person_id: int) -> str:
    found = _person(person_id)
    link = access.links(record()).get(found.id)
    return render_template("staff/person.html", found=found, link=link, new_request=access.new_request())


@pages.post("/<id:person_id>/link")
@forms.refused_on(person)
def replace_link(person_id: int) -> ResponseReturnValue:
    tokens = _issue([_person(person_id)], replace=True)
    for holder, token in tokens.items():
        if holder.id == me().id:
            sessions.renew(token)
    return _show_links(tokens)


@pages.post("/<id:person_id>/revoke")
@forms.refused_on(person)
def revoke(person_id: int) -> ResponseReturnValue:
    access.revoke(record(), found := _another(person_id), who=who())
    return forms.done(".show", f"The link of {found} is revoked.")


@pages.post("/<id:person_id>/role")
@forms.refused_on(person)
def set_role(person_id: int) -> ResponseReturnValue:
    roster.set_role(record(), found := _another(person_id), _role(), who=who())
    return forms.done(".show", f"{found} is now {'an instructor' if _role() == 'instructor' else 'a TA'}.")


@pages.post("/<id:person_id>/remove")
@forms.refused_on(person)
def remove(person_id: int) -> ResponseReturnValue:
    roster.remove(record(), found := _another(person_id), who=who())
    return forms.done(".show", f"{found} is removed from the course.")


def _person(person_id: int) -> Person:
    found = identity.person(record(), person_id)
    return found if found and not found.removed and found.role != "group" else abort(404)


def _another(person_id: int) -> Person:
    if person_id == me().id:
        raise UserError("You cannot end your own access. Ask another instructor.")
    return _person(person_id)


def _role() -> Role:
    return "instructor" if request.form.get("role") == "instructor" else "ta"


def _unopened() -> list[Person]:
    waiting = {person_id for person_id, link in access.links(record()).items() if link.active and not link.opened}
    return [student for student in identity.students(record()) if student.id in waiting]


def _issue(people: Sequence[Person], replace: bool = False) -> dict[Person, str]:
    return access.issue(record(), people, who=who(), request=request.form.get("request") or None, replace=replace)


def _show_links(tokens: dict[Person, str], notices: Sequence[str] = ()) -> ResponseReturnValue:
    return redirect(url_for(".links", batch=site().new_links.keep(me(), tokens, notices)), 303)
