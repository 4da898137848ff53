"""Find the students in a folder or archive.

1. Names that follow an LMS's pattern are its download, at any depth.
2. A folder with nothing beside it only wraps the class.
3. Otherwise each notebook, folder or archive is one student's.
4. But a folder that holds this assignment's notebooks under several names may be a section. If all the work lies in
   such folders, and no name repeats another, they are sections. In any other case staff are asked.
"""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from grader.errors import UserError
from grader.lms.files import ARCHIVE_DEPTH, ARCHIVE_SUFFIX, FOLDER_DEPTH, Archives, File, Quota, UnreadableError
from grader.lms.layouts import Attempt, Entries, entries_of, lms_attempts
from grader.lms.names import squashed
from grader.lms.notebooks import CHECKPOINTS, may_be_for, may_hold_work
from grader.lms.plain import may_be_student, plain_attempts, stem
from grader.lms.times import TIMESTAMP_FILE
from grader.text import folded, listed

_NAMES_NOBODY = (
    r"\(\d+\)|\d{4}-\d\d-\d\d|(?<![a-z])(?:(?:copy(?: of)?|old|new|draft|final|scratch|backup|untitled|v(?=\d))\d*"
    r"|hw|homework|assignment|exercises?|notebook|work|solutions?|answers?|submission)(?![a-z])"
)


class Sections(NamedTuple):
    """Staff's reply to rule 4."""

    names: Collection[str] = ()
    no_others: bool = False
    """Whether every other folder is one student's."""


class SectionsError(UserError):
    """Some folders could be sections or students' own. Nothing was taken in."""

    def __init__(self, unsure: dict[str, list[str]], others: list[str]) -> None:
        self.unsure, self.others = unsure, others
        """Each such folder with its answers, and the folders beside them."""
        folders = listed((f"{name} ({listed(answers, 3)})" for name, answers in unsure.items()), 20)
        beside = f" Beside them: {listed(others)}." if others else ""
        super().__init__(f"Each of these folders may be a section or one student's: {folders}.{beside}")


class Finder:
    def __init__(self, archives: Archives, assignment: str, hints: Collection[str], sections: Sections) -> None:
        """`hints` tell this assignment's notebooks from others."""
        self._archives, self._hints, self._asks = archives, hints, not sections.no_others
        title = r"[\W_]*".join(re.findall(r"[^\W\d_]+|\d+", folded(assignment)))
        self._names_nobody = re.compile(rf"(?<![^\W_]){title}(?![^\W_])|{_NAMES_NOBODY}")
        self._sections = set(map(folded, sections.names))
        self.not_found = set(self._sections)
        """The sections that staff named, but that no folder has been so far."""
        self.told: set[str] = set()
        """The folders that rule 4 has taken for sections, without asking."""

    def attempts_in(
        self, files: list[File], above: tuple[str, ...] = (), home: str = "", given: bool = False
    ) -> list[Attempt]:
        """`files` lie in the folders `above`, in one named `home`. If each was `given` as a path, none is a stray."""
        attempts, rest = lms_attempts([file for file in files if file.parts[0] not in ("", CHECKPOINTS)])
        entries = entries_of(rest)
        with_work = {name: inside for name, inside in entries.items() if any(map(may_hold_work, inside))}
        folders = {
            name: self._contents(inside, above)
            for name, inside in with_work.items()
            if len(inside[0].parts) > 1 or inside[0].is_archive
        }
        downloads, parent = _downloads(folders), (home, *above)[-1]
        classes = downloads | {name for name in folders if folded(name) in self._sections}
        self.not_found -= set(map(folded, [home, *classes]))
        alone = not attempts and len(with_work) == 1
        if alone and not any(may_be_student(inside) for name, inside in entries.items() if name not in with_work):
            classes |= {name for name, contents in folders.items() if _wraps_class(contents, parent)}
        others = {name: contents for name, contents in folders.items() if name not in classes}
        if self._asks and (alone or not any(_is_collected(contents, parent) for contents in others.values())):
            all_work = len(others) == len(with_work) and not attempts
            classes |= (told := self._told_sections(others, above, all_work, among_sections=bool(classes - downloads)))
            self.told |= told
        # Beside a download, or the one folder that holds the class, only notebooks are worth a row.
        has_strays = (attempts or downloads or (alone and classes)) and not (given and with_work.keys() - classes)
        kept = with_work if has_strays or not with_work else entries
        for name in sorted(classes):
            attempts += self.attempts_in(folders[name], (*above, name), home)
        return attempts + plain_attempts([file for name in kept if name not in classes for file in kept[name]], above)

    def _contents(self, entry: list[File], above: tuple[str, ...]) -> list[File]:
        first = entry[0]
        if len(above) >= FOLDER_DEPTH:
            return []
        if len(first.parts) > 1:
            return [file.at(*file.parts[1:]) for file in entry if len(file.parts) > 1]
        if first.is_archive and sum(bool(ARCHIVE_SUFFIX.search(part)) for part in above) < ARCHIVE_DEPTH:
            with suppress(UnreadableError):  # It is then one student's, and the failure is reported for them.
                return self._archives.members(first, Quota.for_download())
        return []

    def _told_sections(
        self, folders: Entries, above: tuple[str, ...], all_work: bool, among_sections: bool
    ) -> set[str]:
        """Rule 4. A folder's own name is nobody else's, and nor is that of several neighbours' only notebook."""
        named = {name: self._notebooks(contents, (*above, name)) for name, contents in folders.items()}
        foreign = {name: own.keys() - {self._bare(stem(name))} for name, own in named.items()}
        only = Counter(bare for name, own in named.items() if len(own) == 1 for bare in foreign[name])
        most = 0 if among_sections else 1
        unsure = {name: own for name, own in named.items() if sum(only[bare] < 2 for bare in foreign[name]) > most}
        if unsure and (not all_work or len(unsure) < len(folders) or _repeat(list(map(sorted, unsure.values())))):
            listing = {name: list(own.values()) for name, own in unsure.items()}
            raise SectionsError(listing, [name for name in folders if name not in unsure])
        return set(unsure)

    def _notebooks(self, contents: list[File], above: tuple[str, ...]) -> dict[str, str]:
        """The entries with this assignment's notebooks, by their bare names, inside any folder that only wraps them."""
        entries = entries_of(_saved_work(contents))
        for name, files in entries.items() if len(entries) == 1 else ():
            if len(inner := self._notebooks(self._contents(files, above), (*above, name))) > 1:
                return inner
        return {
            bare: name
            for name, files in entries.items()
            if (bare := self._bare(stem(name) if len(files[0].parts) == 1 else name))
            if len(entries) == 1 or any(may_be_for(file, self._hints) for file in files)
        }

    def _bare(self, name: str) -> str:
        """A name without the assignment's own, and without such words as "hw" and "old". It may then be empty."""
        return squashed(self._names_nobody.sub("", folded(name)))


def _repeat(names: list[list[str]]) -> bool:
    """Whether two folders hold the same name, or one holds only a name and a longer form of it."""
    every = [name for own in names for name in own]
    return len(set(every)) < len(every) or any(len(own) == 2 and re.match(rf"{own[0]}\D", own[1]) for own in names)


def _downloads(folders: Entries) -> set[str]:
    """Rule 1: the folders in which all work has an LMS's names.

    A student's own file can fit Canvas's pattern, so that needs three people, or no folder beside it that differs.
    """
    found = {name: lms_attempts(contents) for name, contents in folders.items()}
    people = {name: len({attempt.owner for attempt in own}) for name, (own, _) in found.items()}
    named = {name: own[0] for name, (own, rest) in found.items() if own and not any(map(may_hold_work, rest))}
    uploads = [(first.owner.lms_id, first.serial) for name, first in named.items() if people[name] == 1]
    if len(named) == len(folders) and len(set(uploads)) == len(uploads):
        return set(named)
    return {name for name in folders if people[name] >= 3 or (name in named and named[name].owner.lms != "canvas")}


def _wraps_class(contents: list[File], parent: str) -> bool:
    """Rule 2. It is a student's if its one notebook lies directly in it, or if nbgrader has collected it."""
    work = _saved_work(contents)
    depth = len(work[0].parts) + work[0].is_archive if len(work) == 1 else 0
    return bool(work) and depth != 1 and not (_is_collected(contents, parent) or (parent, depth) == ("submitted", 2))


def _is_collected(contents: list[File], parent: str) -> bool:
    """Whether a folder holds one student's assignments as nbgrader keeps them."""
    return parent == "submitted" and any(file.parts[1:] == (TIMESTAMP_FILE,) for file in contents)


def _saved_work(contents: list[File]) -> list[File]:
    return [file for file in contents if may_hold_work(file) and CHECKPOINTS not in file.parts]
