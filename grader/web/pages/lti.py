"""The addresses that an LMS calls or sends a browser to. They need no link, and may be shown in its frame."""

from flask import Response, g, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.course.model import Assignment, Person
from grader.course.services import access, assignments, members, outbox, platforms
from grader.course.services.platforms import NotBoundError, RefusedError
from grader.errors import UserError
from grader.lti import keys, picking, registration
from grader.lti.launches import Launch
from grader.web import sessions
from grader.web.pages import Pages
from grader.web.pages.entrance import home_of
from grader.web.site import course, record, site

pages = Pages(__name__, "anyone", "/lti")
# The LMS posts here from its own site. A launch's state and signature do the work of a form's token.
sessions.csrf.exempt(pages)


def tool() -> registration.Tool:
    return registration.Tool(site().address.url, course().title or site().default_title)


@pages.before_request
def _as_nobody() -> None:
    """These pages show nothing of whoever is signed in, so any site may frame them."""
    g.earlier_person, g.person = g.person, None
    sessions.allow_frame("*")


@pages.errorhandler(UserError)
def _refuse(error: UserError) -> ResponseReturnValue:
    if isinstance(error, NotBoundError):
        return render_template("lti/not_bound.html", candidate=error.candidate), 403
    if isinstance(error, members.LeftError):
        site().sync.soon(site().sync.roster)
    return render_template("lti/refusal.html", message=str(error)), 403


@pages.get("/jwks")
def key_set() -> Response:
    return jsonify(keys.key_set(record()))


@pages.get("/register/<secret>")
def register(secret: str) -> str:
    url, token = (request.args.get(name, "") for name in ("openid_configuration", "registration_token"))
    return render_template("lti/registered.html", platform=registration.register(record(), tool(), secret, url, token))


@pages.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    begun, cookies = site().launches.begin(record(), request.values, tool().launch_url)
    # An LMS answers each login only once, so a frame must learn beforehand whether it may keep a cookie.
    framed = request.headers.get("Sec-Fetch-Dest") == "iframe"
    response = redirect(url_for(".check_cookie", state=begun.state) if framed else begun.url)
    cookies.update_response(response)
    return response


@pages.get("/cookie")
def check_cookie() -> ResponseReturnValue:
    begun = site().launches.find(request.args.get("state", ""))
    if site().launches.has_cookie(begun.state):
        return redirect(begun.url)
    return render_template("lti/new_tab.html", fields=begun.fields)


@pages.route("/launch", methods=["GET", "POST"])
def launch() -> ResponseReturnValue:
    launched = site().launches.verify(record(), request.form)
    platform, claims, user = launched.platform, launched.claims, launched.claims.user
    instructor = (user.name or user.email or "An instructor") if user.role == "instructor" else None
    assignment = assignments.find(record(), claims.assignment)
    platforms.check_course(record(), claims.course(platform), instructor)
    person = members.admit(record(), platform, user)
    site().background.record_changed()
    if launched.picking:
        return _picker(launched, person)
    if claims.assignment and not assignment:
        raise RefusedError(
            f"This link is for the assignment {claims.assignment[:80]!r}, which the grader does not have."
        )
    if assignment and outbox.note_link(record(), assignment.name, claims.column):
        site().sync.soon(site().sync.columns)
    _sign_in(launched, person)
    return redirect(_page_of(person, assignment), 303)


def _picker(launched: Launch, person: Person) -> str:
    """Each button holds its signed answer, and goes straight back to the LMS."""
    if not person.manages or not launched.picking:
        raise RefusedError("Only an instructor can link to an assignment.")
    sites = " ".join(launched.claims.sites(launched.platform))
    sessions.allow_frame(sites)
    sessions.allow_form_to(sites)
    site().sync.expect_column()
    return render_template(
        "lti/picker.html",
        choices=[
            (one, picking.answer(launched.picking, one, tool().launch_url)) for one in assignments.every(record())
        ],
        nothing=picking.answer(launched.picking, None, tool().launch_url),
        linked=set(outbox.columns(record()).values()),
        target=launched.claims.picker_url,
    )


def _sign_in(launched: Launch, person: Person) -> None:
    token = access.start_session(record(), person)
    if g.earlier_person and g.earlier_person.id == person.id:
        sessions.renew(token)  # The forms in their other tabs stay valid.
    own_tab = request.headers.get("Sec-Fetch-Dest") == "document"
    sessions.start(token, frame_origin="" if own_tab else " ".join(launched.claims.sites(launched.platform)))


def _page_of(person: Person, assignment: Assignment | None) -> str:
    if assignment is None:
        return home_of(person)
    return url_for("assignment.home" if person.is_staff else "student.show", assignment=assignment.name)
