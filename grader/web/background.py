"""Grade queued hand-ins, and keep the folder's files up to date, while the server runs."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self

from grader.course.model import Job
from grader.course.services import files, queue
from grader.course.store import Record
from grader.errors import GraderError, UserError
from grader.report.text import visible

_RETRY_SECONDS = 60
_QUIET_SECONDS = 2
_GIVE_WAY_SECONDS = 0.5
_STOP_SECONDS = 10
_log = logging.getLogger(__name__)

GradeWaiting = Callable[[Callable[[Job, int, int], None], threading.Event, Iterable[Job]], Iterator[queue.Outcome]]
"""`queue.Grading.run`."""


class Background:
    """Threads that grade and write. The queue is in the record, so a kill loses nothing that is held here."""

    def __init__(self, record: Record, grade_waiting: GradeWaiting) -> None:
        self._record, self._grade_waiting = record, grade_waiting
        self.progress: dict[Job, tuple[int, int]] = {}
        """Cells done and their total, for each job that is running."""
        self.failures: dict[Job, str] = {}
        """Why the grader failed on a job, which is still waiting."""
        self.trouble = ""
        """Why nothing can be graded at present."""
        self._wake, self._stale, self._stopped = threading.Event(), threading.Event(), threading.Event()
        self._writer = ThreadPoolExecutor(1)
        self._retry_at = 0.0
        self._answering: set[int] = set()
        self._threads = [
            threading.Thread(target=task, daemon=True) for task in (self._keep_grading, self._keep_writing)
        ]

    def __enter__(self) -> Self:
        self._stale.set()
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        for thread in self._threads:
            thread.join(_STOP_SECONDS)
        self._writer.shutdown(cancel_futures=True)
        files.write(self._record)

    def stop(self) -> None:
        """Call it before closing the graders, so that the work which they drop is not taken for a failure."""
        for event in (self._stopped, self._wake, self._stale):
            event.set()

    def record_changed(self) -> None:
        """Look for new work, and write the files again once the record is quiet."""
        self._wake.set()
        self._stale.set()

    def retry(self) -> None:
        """Try the failures again now."""
        self._retry_at = 0
        self._wake.set()

    def begin_request(self) -> None:
        """Writing waits until this thread's `end_request`. Beside it, a page would take five times as long."""
        self._answering.add(threading.get_ident())

    def end_request(self, _error: object = None) -> None:
        self._answering.discard(threading.get_ident())

    def write_files_within(self, seconds: float | None) -> bool:
        """Bring the folder's files up to date now, and return whether that succeeded in time."""
        self.end_request()
        finished, _ = wait([self._writer.submit(self._try_writing)], seconds)
        return any(writing.result() for writing in finished)

    def _try_writing(self) -> bool:
        try:
            files.write(self._record, pause=self._give_way)
        except Exception as error:
            _report("The folder's reports are out of date", error)
            return False
        return True

    def _give_way(self) -> None:
        ends = time.monotonic() + _GIVE_WAY_SECONDS
        while self._answering and time.monotonic() < ends:
            time.sleep(0.005)

    def _keep_grading(self) -> None:
        while not self._stopped.is_set():
            try:
                self._grade_all()
                self.trouble = ""
            except Exception as error:  # The thread must outlive a full disk, or hand-ins would wait unseen.
                if not self._stopped.is_set():
                    self.trouble = _report("Grading has paused", error)
            if not self._stopped.is_set():
                self._wake.wait(_RETRY_SECONDS)

    def _grade_all(self) -> None:
        self._wake.clear()
        self.progress.clear()
        skip = set(self.failures) if time.monotonic() < self._retry_at else set()
        for outcome in self._grade_waiting(self._advance, self._wake, skip):
            if self._stopped.is_set():
                return
            self.progress.pop(outcome.job, None)
            if outcome.failure:
                self._retry_at = time.monotonic() + _RETRY_SECONDS
                self.failures[outcome.job] = _report("A hand-in could not be graded", GraderError(outcome.failure))
            else:
                self.failures.pop(outcome.job, None)
                self.trouble = ""
                self._stale.set()

    def _advance(self, job: Job, done: int, total: int) -> None:
        self.progress[job] = done, total

    def _keep_writing(self) -> None:
        while self._stale.wait() and not self._stopped.is_set():
            self._stale.clear()
            # Pages are made from the record, so the files can wait until a rush is over.
            if not (self._stopped.wait(_QUIET_SECONDS) or self._stale.is_set()):
                self.write_files_within(None)


def _report(what: str, error: Exception) -> str:
    expected = isinstance(error, GraderError | UserError)
    _log.error("%s: %s", what, visible(str(error)), exc_info=not expected)
    return str(error) or type(error).__name__
