"""Measures `grader serve` on Theme 2. It starts its own server on loopback, and exits 1 if a target is missed.

rush     Students hand in distinct notebooks, evenly over a period, and the server is killed halfway.
latency  The time from upload to report on a warm, idle server, against plain nbclient on the same notebooks.
pages    Every page of a course of 1,000 students and 12 assignments, each within a second.
"""

import argparse
import http.client
import json
import re
import statistics
import sys
import tempfile
import threading
import time
import urllib.error
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from classroom import hand_ins
from flask import Flask
from large_course import fill, write_course
from nbclient import NotebookClient
from serving import Server, Visitor
from werkzeug.routing import IntegerConverter

from grader.course.services import access, assignments, identity, intake, queue, regrades
from grader.course.services.grades import Grades
from grader.course.store import Record
from grader.course.store.hand_ins import digest_of
from grader.spec.folders import data_files, locate
from grader.submission import Submission
from grader.web.pages import every as page_groups

GIVE_UP_SECONDS = 900
PAGE_SECONDS = 1
# A replaced result is inserted anew, so this counts each time that any result is stored.
AUDIT = (
    "CREATE TABLE stored (work TEXT)",
    "CREATE TRIGGER audit AFTER INSERT ON results BEGIN INSERT INTO stored VALUES (new.work); END",
)


class Clock:
    """Times requests, and repeats those that found the server away, as a student would."""

    def __init__(self):
        self.seconds, self.repeated, self.start = defaultdict(list), 0, time.monotonic()
        self.up = threading.Event()
        self.up.set()

    def now(self):
        return time.monotonic() - self.start

    def request(self, kind, send, *arguments):
        while self.now() < GIVE_UP_SECONDS:
            self.up.wait(GIVE_UP_SECONDS)
            began = self.now()
            try:
                reply = send(*arguments)
            except urllib.error.HTTPError:
                raise
            except (OSError, http.client.HTTPException):
                self.repeated += 1
                time.sleep(0.2)
            else:
                self.seconds[kind].append(self.now() - began)
                return reply
        raise TimeoutError(f"Not finished after {GIVE_UP_SECONDS} s.")


def await_report(clock, visitor, attempt):
    """Asks as often as the page's script does."""
    while not (progress := json.loads(clock.request("progress", visitor.get, f"{attempt}/progress")))["graded"]:
        time.sleep(progress["again"])
    if 'class="score"' not in clock.request("report", visitor.get, attempt):
        raise RuntimeError(f"{attempt} shows no report.")


def rush(folder, students, seconds):
    notebooks = {student: text.encode() for student, text in hand_ins(students)}
    with Server("theme2", folder / "out") as server, Record(server.out) as record:
        for statement in AUDIT:
            record.query(statement)
        links, staff, clock = server.enrol(notebooks), Visitor(server.staff_link), Clock()

        def attend(number, student):
            time.sleep(max(0, number * seconds / students - clock.now()))
            visitor = clock.request("sign-in (3 requests)", Visitor, links[student])
            attempt = clock.request("upload (2 requests)", visitor.hand_in, "theme2", notebooks[student])
            acknowledged = clock.now()
            await_report(clock, visitor, attempt)
            return acknowledged, clock.now()

        with ThreadPoolExecutor(students) as pool:
            visits = [pool.submit(attend, *numbered) for numbered in enumerate(notebooks)]
            time.sleep(seconds / 2)
            server.kill()
            clock.up.clear()
            killed, waiting = clock.now(), len(queue.waiting(record))
            server.start()
            clock.up.set()
            away = clock.now() - killed
            while not all(visit.done() for visit in visits):
                clock.request("staff page", staff.get, "/staff")
                time.sleep(2)
        acknowledged, reported = zip(*(visit.result() for visit in visits), strict=True)
        wrong = [student for student, notebook in notebooks.items() if not graded_once(record, student, notebook)]

    print(f"{students} hand-ins acknowledged in {max(acknowledged):.1f} s; the last report at {max(reported):.1f} s.")
    print(f"Killed at {killed:.1f} s with {waiting} waiting; back after {away:.1f} s; {clock.repeated} requests cut.")
    print(f"Stored and graded exactly once: {students - len(wrong)} of {students}.", *wrong)
    print(
        "\n| While the server is up | Count | Median, ms | 95% | 99% | Slowest |\n| --- | --- | --- | --- | --- | --- |"
    )
    for kind, times in clock.seconds.items():
        ranked = sorted(times)
        cuts = (ranked[min(int(share * len(ranked)), len(ranked) - 1)] for share in (0.5, 0.95, 0.99, 1))
        print(f"| {kind} | {len(times)} | {' | '.join(f'{1000 * cut:.0f}' for cut in cuts)} |")
    return not wrong and max(acknowledged) <= 60


def graded_once(record, student, notebook):
    work = digest_of(Submission(notebook))
    stored = record.query("SELECT 1 FROM stored WHERE work = ?", work)
    person = identity.by_key(record, student)
    once = [one.job.work for one in intake.hand_ins(record, "theme2", person)] == [work] and len(stored) == 1
    return once and Grades(record, "theme2").of(person).status == "graded"


def latency(folder, rounds):
    for name, content in data_files(locate("theme2")).items():
        (folder / name).write_bytes(content)
    notebooks, ours, plain = dict(hand_ins(rounds + 1)), [], []
    with Server("theme2", folder / "out") as server:
        for student, link in server.enrol(notebooks).items():
            visitor, notebook = Visitor(link), nbformat.reads(notebooks[student], 4)
            time.sleep(3)  # Until the server has written its files and is idle.
            clock = Clock()
            NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": str(folder)}}).execute()
            plain.append(clock.now())
            clock = Clock()
            await_report(clock, visitor, visitor.hand_in("theme2", notebooks[student].encode()))
            ours.append(clock.now())
    for name, (first, *times) in {"Upload to report": ours, "Plain nbclient": plain}.items():
        spread = f"{min(times):.2f} to {max(times):.2f}"
        print(f"{name}: median {statistics.median(times):.2f} s ({spread}), after a first round of {first:.2f} s.")
    ratio = statistics.median(ours[1:]) / statistics.median(plain[1:])
    print(f"Ratio {ratio:.2f}; the target is under 0.5.")
    return ratio < 0.5


def pages(folder, students, count):
    """Each page is timed just after a mark has changed, so that no cache is fresher than it would be while TAs work."""
    fill(folder / "out", write_course(folder / "course", count), students)
    with Server(folder / "course", folder / "out") as server, Record(server.out) as record:
        name, student = assignments.every(record)[-1].name, identity.students(record)[0]
        question = next(iter(assignments.get(record, name).written_points))
        [token] = access.issue(record, [student], who="TA One").values()
        staff, own = Visitor(server.staff_link), Visitor(f"{server.url}/sign-in#{token}")
        asked, hand_in = regrades.requests(record)[0], intake.hand_ins(record, name, student)[-1]
        values = {"assignment": name, "question": question, "number": 1, "key": student.key, "person_id": student.id}
        values |= {"hand_in_id": hand_in.id, "request_id": asked.id}
        marking = f"/staff/assignments/{name}/mark/{question}/{hand_in.id}"
        while "brought up to date" in staff.get(f"/staff/assignments/{name}/class/index.html"):
            time.sleep(10)  # The server checks every report when it starts.
        own.get(f"/me/{name}/starter.zip")
        seconds = defaultdict(list)
        for rule in page_rules():
            for _ in range(3):
                form = dict(re.findall(r'name="(digest|seen)" value="([^"]*)"', staff.get(marking)))
                clock = Clock()
                staff.post(marking, **form, zero="on", comment=f"Remark {time.time()}")
                seconds["Save a mark, and show the next"].append(clock.now())
                given = values | ({"assignment": asked.assignment} if "request_id" in rule else {})
                path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule).format_map(given)
                clock = Clock()
                (own if path.startswith("/me") else staff).get(path)
                seconds[f"`{rule}`"].append(clock.now())
    print(f"{students} students, {count} assignments.\n\n| Page | Median, ms | Slowest |\n| --- | --- | --- |")
    for page, times in sorted(seconds.items(), key=lambda item: -max(item[1])):
        print(f"| {page} | {1000 * statistics.median(times):.0f} | {1000 * max(times):.0f} |")
    return max(map(max, seconds.values())) < PAGE_SECONDS


def page_rules():
    """The address of every page and download but those that only a form leads to, from the application's own table."""
    app = Flask(__name__, static_folder=None)
    app.url_map.converters["id"] = IntegerConverter
    for blueprint in page_groups():
        app.register_blueprint(blueprint)
    return [
        rule.rule
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and not rule.arguments & {"stamp", "batch"} and not rule.rule.startswith("/lti/")
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["rush", "latency", "pages"])
    parser.add_argument(
        "--students",
        type=int,
        choices=range(4, 5001),
        metavar="N",
        help="by default 200 in the rush, and 1,000 for the pages",
    )
    parser.add_argument("--assignments", type=int, default=12, choices=range(1, 31), metavar="1..30")
    parser.add_argument("--seconds", type=int, default=50, choices=range(1, 61), metavar="1..60", help="of arrivals")
    parser.add_argument("--rounds", type=int, default=7, choices=range(1, 51), metavar="1..50")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.mode == "rush":
            return rush(Path(folder), options.students or 200, options.seconds)
        if options.mode == "pages":
            return pages(Path(folder), options.students or 1000, options.assignments)
        return latency(Path(folder), options.rounds)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
