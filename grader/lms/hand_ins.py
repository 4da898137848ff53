"""From the paths that a TA gives to one hand-in a student."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from grader.errors import UserError
from grader.limits import MB, NOTEBOOK_BYTES
from grader.lms.companions import FILE_BYTES, beside, imported, is_module, within_limits
from grader.lms.files import ARCHIVE_SUFFIX, Archives, File, Quota, UnreadableError, decoded, disk_file, list_folder
from grader.lms.folders import Finder, Sections
from grader.lms.layouts import Attempt
from grader.lms.names import composed, folder_name
from grader.lms.notebooks import choose, code_in, is_misnamed_notebook, is_notebook
from grader.lms.plain import loose_attempt
from grader.lms.times import TIMESTAMP_FILE, nbgrader_time
from grader.submission import Submission
from grader.text import folded, listed


@dataclass(frozen=True)
class HandIn:
    student: str
    """A folder name that no other hand-in has, in any case or Unicode form."""
    name: str
    lms: str = ""
    """canvas, moodle, brightspace or blackboard; empty for plain files and folders."""
    lms_id: str = ""
    origin: str = ""
    """Where it lay in the download."""
    identity: str = ""
    """Tells it from the others: the LMS and its id, or a plain hand-in's relative path."""
    submitted_at: datetime | None = None
    """The LMS's own local time or that in nbgrader's timestamp.txt, never a file's date."""
    late: bool | None = None
    serial: int = 0
    """Rises with time, where the LMS numbers its uploads."""
    place: str = ""
    """Where a plain hand-in lies, the same whether it or a folder above it was given. No other has it."""
    section: str = ""
    """The folder around it, if that was taken for a section without asking."""
    problem: str = ""
    """Why nothing can be graded."""
    notes: tuple[str, ...] = ()
    doubt: str = ""
    """Why a person should confirm that the right notebook was taken."""
    loader: Callable[[], Submission] = field(default=lambda: Submission(b""), repr=False, compare=False)

    def load(self) -> Submission:
        """Read the work afresh, in the process that found it. With a `problem`, the notebook is empty."""
        return self.loader()


@contextmanager
def find_hand_ins(
    paths: Sequence[Path],
    *,
    assignment: str = "",
    hints: Sequence[str] = (),
    exclude: Sequence[Path] = (),
    sections: Sections | None = None,
) -> Iterator[list[HandIn]]:
    """Everyone's latest hand-in in these notebooks, folders and archives, sorted by student.

    `hints`, the assignment's `landmarks`, decide among several notebooks. Folders in `exclude` are skipped.
    """
    with closing(Archives()) as archives:
        excluded = {path.resolve() for path in exclude}
        people: dict[tuple[str, str], tuple[Path, list[Attempt]]] = {}
        plain: dict[str, tuple[Path, Attempt]] = {}
        finder = Finder(archives, assignment, hints, sections or Sections())
        for home, attempts in _attempts_by_home(paths, finder, archives, excluded):
            twins = Counter[str]()
            for attempt in attempts:
                owner = attempt.owner
                if owner.lms:
                    people.setdefault((owner.identity, owner.student), (home, []))[1].append(attempt)
                else:
                    twins[place := str(home / owner.identity)] += 1  # A zip can hold one name twice.
                    plain.setdefault(place if twins[place] == 1 else f"{place} ({twins[place]})", (home, attempt))
        if finder.not_found:
            raise UserError(f"No folder with notebooks is called {listed(sorted(finder.not_found))}.")
        found = [(home, _latest(attempts, archives, hints)) for home, attempts in people.values()]
        for place, (home, one) in plain.items():
            section = next((name for name in one.owner.identity.split("/")[:-1] if name in finder.told), "")
            found.append((home, replace(hand_in_of(one, archives, hints), place=place, section=section)))
        yield _told_apart(found)


def _attempts_by_home(
    paths: Sequence[Path], finder: Finder, archives: Archives, excluded: Collection[Path]
) -> Iterator[tuple[Path, list[Attempt]]]:
    """The attempts in each folder or archive. Paths that lie side by side are read as their folder is."""
    siblings: dict[Path, list[Path]] = defaultdict(list)
    for real, path in {path.resolve(): path for path in paths}.items():
        if not real.exists():
            raise UserError(f"{path} does not exist. Give a notebook, a folder or a zip.")
        if real not in excluded:
            named = real if path.name in ("", "..") else path
            siblings[named.absolute().parent.resolve()].append(named)
        elif len(paths) == 1:
            raise UserError(f"{path} is also the output folder. Choose another folder for the output.")
    for parent, given in siblings.items():
        everything = {path.name for path in parent.glob("[!.]*") if path not in excluded}
        together = any(map(_holds_files, given)) or everything <= {path.name for path in given}
        for group in [given] if together else [[path] for path in given]:
            try:
                home, attempts = _attempts_at(group, parent, finder, archives, excluded)
            except UnreadableError as error:
                raise UserError(f"Cannot use {group[0]}: {error}") from error
            if not attempts:
                remedy = "Give an LMS's download, or a folder of .ipynb files."
                raise UserError(f"No hand-ins were found in {listed(map(str, group))}. {remedy}")
            yield Path(_name(home.resolve())), attempts


def _attempts_at(
    paths: list[Path], parent: Path, finder: Finder, archives: Archives, excluded: Collection[Path]
) -> tuple[Path, list[Attempt]]:
    def listing(path: Path, *parts: str) -> list[File]:
        real = path.resolve()
        return list(list_folder(real, excluded, parts)) if real.is_dir() else [disk_file(real, *parts)]

    path = paths[0]
    if len(paths) > 1:
        return parent, finder.attempts_in(
            [file for each in paths for file in listing(each, _name(each.name))], given=True
        )
    if path.is_dir():
        return path, finder.attempts_in(listing(path), home=path.name)
    (file,) = listing(path, _name(path.name))
    if file.is_archive:
        return path, finder.attempts_in(archives.members(file, Quota.for_download()), home=path.name)
    return parent, [loose_attempt(file, [disk_file(module, _name(module.name)) for module in parent.glob("*.py")])]


def _holds_files(path: Path) -> bool:
    return path.is_dir() or bool(ARCHIVE_SUFFIX.search(path.name))


def _name(name: str | Path) -> str:
    return decoded(os.fsencode(name))


def _latest(attempts: list[Attempt], archives: Archives, hints: Sequence[str]) -> HandIn:
    """The latest attempt, or, when that has no notebook to grade, the latest that has."""
    if len(attempts) == 1:
        return hand_in_of(attempts[0], archives, hints)
    ordered = sorted(attempts, key=_recency)[::-1]
    hand_ins = [hand_in_of(attempt, archives, hints) for attempt in ordered]
    index = next((index for index, hand_in in enumerate(hand_ins) if not hand_in.problem), 0)
    taken = hand_ins[index]
    doubts = [f"An earlier hand-in was graded, because the latest cannot be: {hand_ins[0].problem}"] if index else []
    rivals = [
        other.origin
        for attempt, other in zip(ordered[index + 1 :], hand_ins[index + 1 :], strict=True)
        if _recency(attempt) == _recency(ordered[index]) or (taken.submitted_at and not attempt.submitted_at)
        if not other.problem and (other.late, other.load()) != (taken.late, taken.load())
    ]
    if rivals:
        doubts.append(f"Nothing shows that {taken.origin} is later than the other version, {listed(rivals)}.")
    note = f"Of {len(attempts)} hand-ins, {taken.origin} counts."
    return replace(taken, notes=(note, *taken.notes), doubt=" ".join([*doubts, taken.doubt]).strip())


def _recency(attempt: Attempt) -> tuple[datetime, int]:
    return attempt.submitted_at or datetime.min, attempt.serial


def hand_in_of(attempt: Attempt, archives: Archives, hints: Sequence[str]) -> HandIn:
    owner, origin = attempt.owner, composed(list(attempt.origins.values())[-1])
    when = attempt.submitted_at, attempt.late, attempt.serial
    hand_in = HandIn(owner.student, owner.name, owner.lms, owner.lms_id, origin, owner.identity, *when)
    files, failures = archives.unpacked(attempt.files)
    notebooks = list(filter(is_notebook, files)) or list(filter(is_misnamed_notebook, files))
    if not notebooks:
        return replace(hand_in, problem=" ".join(failures[:3]) or _instead_of_notebook(files))
    try:
        choice = choose(notebooks, hints)
        choice.notebook.read(NOTEBOOK_BYTES)  # Damage shows only on reading, and must not stop the class later.
    except UnreadableError as error:
        return replace(hand_in, problem=str(error))
    own = beside(choice.notebook, [file for file in files if file not in notebooks], attempt.aliases)
    if attempt.nearby and choice.notebook in attempt.files:
        own |= beside(choice.notebook, _used(code_in(choice.notebook), attempt.nearby), {})
    companions, left_out = within_limits(own)
    top, *inner = choice.notebook.parts
    stamped_at, unread = (None, "") if owner.lms else _stamped(choice.notebook, attempt)
    return replace(
        hand_in,
        submitted_at=attempt.submitted_at or stamped_at,
        origin=composed("/".join([attempt.origins[top], *inner])),
        notes=tuple(filter(None, [choice.note, *left_out])),
        doubt=" ".join(filter(None, [choice.doubt, unread, *failures[:3]])),
        loader=partial(_load, choice.notebook, companions),
    )


def _stamped(notebook: File, attempt: Attempt) -> tuple[datetime | None, str]:
    """The time in nbgrader's timestamp.txt, or why it cannot be read.

    The outermost counts, since any further in, or within an archive, is the student's own.
    """
    files = {file.parts: file for file in (*attempt.nearby, *attempt.files)}
    for depth in range(len(notebook.parts)):
        if stamp := files.get((*notebook.parts[:depth], TIMESTAMP_FILE)):
            try:
                time = nbgrader_time(decoded(stamp.read(MB)))
            except UnreadableError as error:
                return None, str(error)
            return time, "" if time else f"{stamp.path} holds no time such as 2023-02-09 16:41:07 UTC."
    return None, ""


def _used(code: str, nearby: list[File]) -> list[File]:
    data = [file for file in nearby if not is_module(file) and composed(file.name) in composed(code)]
    return imported(code, list(filter(is_module, nearby))) + data


def _instead_of_notebook(files: list[File]) -> str:
    if obstacles := [file.obstacle for file in files if file.obstacle and not file.name]:
        return f"{obstacles[0]}."
    names = [composed(file.path) for file in files if file.name]
    return f"No notebook (.ipynb) was handed in, only {listed(names)}." if names else "No file was handed in."


def _load(notebook: File, companions: Mapping[str, File]) -> Submission:
    try:
        return Submission(notebook.read(NOTEBOOK_BYTES), {path: f.read(FILE_BYTES) for path, f in companions.items()})
    except UnreadableError as error:
        raise UserError(f"A hand-in changed while it was being graded: {error} Run the command again.") from error


def _told_apart(found: list[tuple[Path, HandIn]]) -> list[HandIn]:
    """All who share a name get a suffix, so that nobody inherits another's folder when the class changes."""
    sharing = Counter(hand_in.identity for _, hand_in in found)
    seen: Counter[str] = Counter()
    hand_ins = []
    for home, hand_in in found:
        student, identity = hand_in.student, hand_in.identity
        if sharing[identity] > 1 and hand_in.lms:
            identity += f" ({student})"
        elif sharing[identity] > 1:
            student += f" ({ARCHIVE_SUFFIX.sub('', home.name)})"
            identity = hand_in.place
        seen[identity] += 1
        identity += f" ({seen[identity]})" if seen[identity] > 1 else ""
        hand_ins.append(replace(hand_in, identity=identity, student=folder_name(student)))
    sharing = Counter(folded(hand_in.student) for hand_in in hand_ins)
    for index, hand_in in enumerate(hand_ins):
        if sharing[folded(hand_in.student)] > 1:
            suffix = hashlib.sha256(hand_in.identity.encode()).hexdigest()[:8]
            hand_ins[index] = replace(hand_in, student=f"{hand_in.student}-{suffix}")
    return sorted(hand_ins, key=lambda hand_in: folded(hand_in.student))
