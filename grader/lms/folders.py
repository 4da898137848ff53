"""Find the students in a folder or archive.

1. Names that follow an LMS's pattern are its download, at any depth.
2. A folder with nothing beside it only wraps the class.
3. Otherwise each notebook, folder or archive is one student's.
4. But a folder that holds answers under several names may be a section. If all the work lies in such folders, and no
   name is in two of them, they are sections. In any other case staff are asked.
"""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from grader.errors import UserError
from grader.lms.files import ARCHIVE_DEPTH, ARCHIVE_SUFFIX, Archives, File, Quota, UnreadableError
from grader.lms.layouts import Attempt, Entries, entries_of, lms_attempts
from grader.lms.names import squashed
from grader.lms.notebooks import CHECKPOINTS, answers_any, may_hold_work
from grader.lms.plain import may_be_student, plain_attempts, stem
from grader.lms.times import TIMESTAMP_FILE
from grader.text import folded, listed

_COPY_MARK = re.compile(r"\(\d+\)|(?<![a-z])(?:copy(?: of)?|old|new|draft|final|scratch|backup|untitled)\d*(?![a-z])")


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
        super().__init__(f"These folders hold several answers, so each may be a section or one student's: {folders}.")


class Finder:
    def __init__(self, archives: Archives, hints: Collection[str], sections: Sections) -> None:
        """`hints` tell an answer to this assignment from other notebooks."""
        self._archives, self._hints, self._asks = archives, hints, not sections.no_others
        self._sections = set(map(folded, sections.names))
        self.not_found = set(self._sections)
        """The sections that staff named, but that no folder has been so far."""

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
        classes = _downloads(folders) | {name for name in folders if folded(name) in self._sections}
        self.not_found -= set(map(folded, [home, *classes]))
        if not attempts and sum(name in with_work or may_be_student(one) for name, one in entries.items()) == 1:
            classes |= {name for name, contents in folders.items() if _wraps_class(contents, (home, *above)[-1])}
        if self._asks:
            others = {name: contents for name, contents in folders.items() if name not in classes}
            classes |= self._told_sections(others, all_work=len(others) == len(with_work) and not attempts)
        for name in sorted(classes):
            attempts += self.attempts_in(folders[name], (*above, name), home)
        # Beside a class, only notebooks are worth a row.
        kept = with_work if attempts and not given else entries
        return attempts + plain_attempts([file for name in kept if name not in classes for file in kept[name]], above)

    def _contents(self, entry: list[File], above: tuple[str, ...]) -> list[File]:
        first = entry[0]
        if len(first.parts) > 1:
            return [file.at(*file.parts[1:]) for file in entry if len(file.parts) > 1]
        if sum(bool(ARCHIVE_SUFFIX.search(part)) for part in above) < ARCHIVE_DEPTH:
            with suppress(UnreadableError):  # It is then one student's, and the failure is reported for them.
                return self._archives.members(first, Quota.for_download())
        return []

    def _told_sections(self, folders: Entries, all_work: bool) -> set[str]:
        """Rule 4. A folder's own name is nobody else's, and nor is that of a neighbour's only answer, such as "hw"."""
        answers = {name: self._answers(contents) for name, contents in folders.items()}
        foreign = {name: own.keys() - {_bare(stem(name))} for name, own in answers.items()}
        usual = {bare for name, own in answers.items() if len(own) == 1 for bare in foreign[name]}
        unsure = {name: own for name, own in answers.items() if len(foreign[name] - usual) > 1}
        repeated = any(count > 1 for count in Counter(bare for own in unsure.values() for bare in own).values())
        if unsure and (repeated or len(unsure) < len(folders) or not all_work):
            listing = {name: list(own.values()) for name, own in unsure.items()}
            raise SectionsError(listing, [name for name in folders if name not in unsure])
        return set(unsure)

    def _answers(self, contents: list[File]) -> dict[str, str]:
        """A folder's entries that answer the assignment, by their bare names. One entry alone is not opened."""
        named: Entries = {}
        for file in _saved_work(contents):
            if name := _bare(stem(file.name) if len(file.parts) == 1 else file.parts[0]):
                named.setdefault(name, []).append(file)
        return {
            name: files[0].parts[0]
            for name, files in named.items()
            if len(named) == 1 or any(answers_any(file, self._hints) for file in files)
        }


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
    collected = depth == 2 or any(file.parts[1:] == (TIMESTAMP_FILE,) for file in contents)
    return bool(work) and depth != 1 and not (parent == "submitted" and collected)


def _saved_work(contents: list[File]) -> list[File]:
    return [file for file in contents if may_hold_work(file) and CHECKPOINTS not in file.parts]


def _bare(name: str) -> str:
    """The same for copies, such as "hw (1)" and "hw_old". It is empty for one that is called only "draft"."""
    return squashed(_COPY_MARK.sub("", folded(name)))
