"""The pages over a record with made-up results, and people who visit them without a browser."""

import html
import io
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

from werkzeug.serving import make_server

from grader.course.model import Identity, OutsideId, Version
from grader.course.services import access, assignments, identity, intake, queue, roster
from grader.course.services.grades import Grades
from grader.course.store import Record
from grader.outline import AnswerOutline, Outline, QuestionOutline
from grader.results import AnswerResult, CodeCell, QuestionResult, Result
from grader.rubric import Rubric, RubricItem
from grader.submission import Submission
from grader.web.address import Address
from grader.web.app import create_app
from grader.web.background import Background
from grader.web.site import Site
from tests.helpers import Text, notebook
from tests.report.parsed import Page

ANSWERS = AnswerOutline("x", "value", 6), AnswerOutline("text", "text", 4)
QUESTIONS = (
    QuestionOutline("a", "Required", "Find x.", "x = ...", ANSWERS),
    QuestionOutline("b", "Extra", "Find y.", "y = ...", (AnswerOutline("y", "value", 2),), optional=True),
)
OUTLINES = {name: Outline(name, title, QUESTIONS) for name, title in {"one": "Theme 2", "two": "Theme 3"}.items()}
RUBRIC = Rubric("Because.", (RubricItem("idea", 3, "Has the idea"), RubricItem("proof", 1, "Proves it")))
ONE = "/staff/assignments/one"
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def work(*cells):
    return notebook("## Question a", *(cells or ["x = 1"]))


def result(name="one", x="right", text="", review="", held=None):
    """6 automatic marks if `x` is right, and a written answer worth 4."""
    verdict, score = ("error", 0) if held else ("correct", 6) if x == "right" else ("incorrect", 0)
    value = AnswerResult(name="x", kind="value", verdict=verdict, score=score, max_score=6, digest=x, held=held)
    value.review = review or ("A person will look." if held else "")
    verdict = "pending" if text else "missing"
    written = AnswerResult(name="text", kind="text", verdict=verdict, max_score=4, text=text, digest=f"#{text[:20]}")
    extra = AnswerResult(name="y", kind="value", verdict="missing", max_score=2, digest="none")
    questions = [
        QuestionResult(id="a", title="Required", answers=[value, written], code=[CodeCell(cell=2, source="x = 1")]),
        QuestionResult(id="b", title="Extra", optional=True, answers=[extra]),
    ]
    return Result(assignment=name, title=OUTLINES[name].title, questions=questions)


class Grading:
    """Gives every notebook 6 automatic marks and a written answer, unless it is held up or told to fail."""

    def __init__(self, record):
        self.record, self.failure, self.seen, self.free = record, "", [], threading.Event()
        self.free.set()

    def run(self, progress, wake, skip):
        for job in queue.waiting(self.record):
            if job not in skip:
                self.seen.append(job)
                progress(job, 1, 4)
                self.free.wait()
                if not self.failure:
                    version = assignments.get(self.record, job.assignment).version
                    queue.store(self.record, job, version, result(job.assignment, text="Uploaded words"))
                yield queue.Outcome(job, self.failure)


class Visitor:
    def __init__(self, app, token=None):
        self.client, self.token = app.test_client(), token
        self.get = self.client.get
        if token:
            self.post("/sign-in", link=f"http://localhost/sign-in#{token}")

    def csrf(self):
        return re.search(r'name="csrf_token" value="([^"]+)"', self.get("/sign-in").text)[1]

    def post(self, path, **fields):
        return self.client.post(path, data=fields | {"csrf_token": self.csrf()})

    def read(self, path):
        return text(self.get(path, follow_redirects=True))

    def hand_in(self, content, name="work.ipynb", others=None, **fields):
        files = [upload(content, name), *(upload(data, other) for other, data in (others or {}).items())]
        return self.post("/me/one/hand-ins", files=files, **fields)

    def form(self, path):
        """The address of a page, and what its fields hold."""
        page = self.get(path, follow_redirects=True)
        return page.request.path, fields(page)

    def submit(self, path, **choices):
        """Send a page's form with these changes."""
        path, form = self.form(path)
        return self.post(path, **form | choices)


class Served:
    def __init__(self, site, grading):
        self.site, self.record, self.grading, self.app = site, site.record, grading, create_app(site)

    def person(self, key, name=""):
        listed = Identity(key, name, (OutsideId("id", key),))
        return identity.by_key(self.record, key) or roster.enrol(self.record, [listed], who="test")[0][0]

    def token(self, person):
        return access.issue(self.record, [person], who="test", replace=True)[person]

    def nobody(self):
        return Visitor(self.app)

    def staff(self, name="TA One", role="ta"):
        return Visitor(self.app, self.token(roster.add_staff(self.record, name, role, who="test")))

    def instructor(self):
        return self.staff("The Instructor", "instructor")

    def student(self, key="s01"):
        return Visitor(self.app, self.token(self.person(key)))

    def hand_in(self, key, name="one", now=None, **answers):
        """Store a graded hand-in, whose notebook is the student's own."""
        submission = Submission(work(f"x = {(key, answers)!r}", Text(answers.get("text", ""))))
        with self.record.transaction():
            student, confirmed = self.person(key), [f"late {percent}%" for percent in range(100)]
            received = intake.hand_in(self.record, name, student, submission, "w.ipynb", confirmed=confirmed, now=now)
            self.store(received.hand_in, **answers)
        return received.hand_in

    def store(self, hand_in, **answers):
        name = hand_in.job.assignment
        queue.store(self.record, hand_in.job, assignments.get(self.record, name).version, result(name, **answers))

    def revise(self, version, items=RUBRIC.items):
        assignments.register(self.record, OUTLINES["one"], {"a": replace(RUBRIC, items=items)}, Version(*version))

    def set_policy(self, **rules):
        assignments.set_policy(self.record, "one", who="test", **rules)

    def hand_ins(self, key="s01"):
        return intake.hand_ins(self.record, "one", self.person(key))

    def grade(self, key="s01", draft=True):
        return Grades(self.record, "one", draft=draft).of(self.person(key)).grade

    def score(self, key="s01", name="text"):
        """Staff's score for an answer to question a, or None while it waits for a person."""
        grade = self.grade(key)
        answer = next(answer for answer in grade.answers if answer.name == name)
        return None if grade.is_open(answer) else grade.score_of(answer)

    def wait(self):
        until(lambda: not queue.waiting(self.record))


@contextmanager
def serving(folder, url="http://localhost"):
    with Record(folder, create=True) as record:
        for outline in OUTLINES.values():
            assignments.register(record, outline, {"a": RUBRIC}, Version("1", "1"))
        grading, starters = Grading(record), dict.fromkeys(OUTLINES, lambda student: b"starter")
        with Background(record, grading.run) as background:
            try:
                yield Served(Site(record, background, Address.read(url), "Mathematics", starters), grading)
            finally:
                grading.free.set()


@contextmanager
def listening(app):
    """The application's address on loopback, for a browser."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def upload(content, name="file.csv"):
    return io.BytesIO(content), name


def text(response):
    return Page(re.sub(r"</(t[dh]|d[td]|p|h\d|li)>", " ", response.text)).text


def fields(response):
    """What a browser would send of the page's inputs and text areas."""
    inputs = [one for one in Page(response.text).all("input") if "name" in one and one["name"] != "csrf_token"]
    sent = [one for one in inputs if one.get("type") not in ("checkbox", "radio", "file") or "checked" in one]
    areas = re.findall(r'(?s)<textarea name="([^"]+)"[^>]*>\n?(.*?)</textarea>', response.text)
    form = {}
    for name, value in [*((one["name"], one.get("value") or "") for one in sent), *areas]:
        form.setdefault(name, []).append(html.unescape(value))
    return {name: values if name in ("answer", "item", "name") else values[-1] for name, values in form.items()}
