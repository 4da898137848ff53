"""Say who the entries of a roster, a download or another record are. `directory` has rules 1 to 3, for one entry.

4. A plain file in a new place is that of whoever had a file of its name only if the whole class has moved with it.
5. The rows of a list are different people, and so are plain files that are given together, until staff say otherwise.
6. A hand-in that bears a group's name is that group's. Who sent it decides among groups of like names.
7. People can edit their ids in an LMS, so its account joins only an unused entry, and only by the same id.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from grader.course.model.directory import Directory, Match
from grader.course.model.hand_ins import HandIn
from grader.course.model.names import group_spellings
from grader.course.model.people import Identity, OutsideId, Person
from grader.errors import UserError
from grader.text import folded, id_key

SELF_DECLARED = (
    "The LMS gives the same student number or address, but some LMSs let people edit their own. "
    "Joining gives that account the other's work."
)


def match_list(directory: Directory, entries: Sequence[Identity]) -> list[Match]:
    """For a roster's rows, or the students of another record."""
    matches, moved = _matches(directory, entries)
    if _is_known_class(moved, entries):
        matches = _with_moved(matches, moved)
    claims = Counter(match.person for match in matches)
    return [
        Match(None, (one.person,), "Two rows of one list fit them.") if one.person and claims[one.person] > 1 else one
        for one in matches
    ]


def match_download(
    directory: Directory,
    entries: Sequence[Identity],
    earlier: Mapping[int, Sequence[HandIn]],
    work_of: Callable[[int], str],
    trust_names: bool,
) -> list[Match]:
    """`earlier` has the assignment's hand-ins by sender, and `work_of` gives the digest of the entry at an index.

    One hw.ipynb may be anyone's. It is the same class if staff say so, if at least half of the work is unchanged or,
    in a new assignment, if at least half of the names are known.
    """
    matches, moved = _matches(directory, entries)
    unchanged = [
        work_of(index) in {one.job.work for one in earlier[person.id]}
        for index, person in moved.items()
        if earlier.get(person.id)
    ]
    if trust_names or (2 * sum(unchanged) >= len(unchanged) if unchanged else _is_known_class(moved, entries)):
        matches = _with_moved(matches, moved)
    fitted = {
        index: person
        for index, (entry, (person, *_)) in enumerate(zip(entries, matches, strict=True))
        if entry.place and person and entry.entry_id not in directory.ids[person]
    }
    claims = Counter(fitted.values())
    for index, person in fitted.items():
        if claims[person] > 1:
            if not (first := next((one.receipt.place for one in earlier.get(person.id, ())), "")):
                matches[index] = Match(None, (person,), "Several files are named by their id.", person)
            elif entries[index].place != first:  # The person keeps the file that they had first.
                matches[index] = Match(mistaken=person)
    return matches


def namesakes(entries: Sequence[Identity]) -> list[tuple[int, int]]:
    """The pairs of plain files that have a name to themselves. One that more have, such as hw.ipynb, is nobody's."""
    named = defaultdict(list)
    for index, entry in enumerate(entries):
        for name in _file_names(entry):
            named[name].append(index)
    return [(own[0], own[1]) for own in named.values() if len(own) == 2]


def _file_names(entry: Identity) -> set[OutsideId]:
    return {one for one in entry.stored_ids if one.scheme == "file name"}


def _matches(directory: Directory, entries: Sequence[Identity]) -> tuple[list[Match], dict[int, Person]]:
    """Each entry's match, and by index whose file it is if the class has moved.

    Nobody who is surely one entry is suspected of being another.
    """
    matches = list(map(directory.match, entries))
    sure = {match.person for match in matches}
    matches = [match._replace(suspects=tuple(p for p in match.suspects if p not in sure)) for match in matches]
    names = list(map(_file_names, entries))
    counts = Counter(name for own in names for name in own)
    moved = {
        index: match.suspects[0]
        for index, match in enumerate(matches)
        if not match.person and len(match.suspects) == 1 and not match.suspects[0].removed
        if any(counts[name] == 1 for name in names[index] & directory.ids[match.suspects[0]])
    }
    return matches, moved


def _is_known_class(moved: Mapping[int, Person], entries: Sequence[Identity]) -> bool:
    return len(moved) > 1 and 2 * len(moved) >= len(entries)


def _with_moved(matches: list[Match], moved: Mapping[int, Person]) -> list[Match]:
    return [Match(moved[index]) if index in moved else match for index, match in enumerate(matches)]


def vet_account(directory: Directory, entry: Identity, match: Match, in_use: bool) -> Match:
    """Rule 7: turn a sure match into a question, if either side is an LMS's account that the other is not."""
    if match.person is None:
        return match
    own, theirs = entry.stored_ids, directory.ids[match.person]
    accounts = [{one for one in ids if one.is_account} for ids in (own, theirs)]
    shared = {one.scheme for one in own & theirs}
    numbered = all(any(one.scheme == "id" for one in ids) for ids in (own, theirs))
    if not any(accounts) or accounts[0] & accounts[1]:
        return match
    if all(accounts):
        doubt = "They share an id or address, but have two accounts in the LMS."
    elif "id" not in shared and (numbered or "email" not in shared):
        doubt = "An id or address in the LMS resembles theirs, but the student number is not the same."
    else:
        doubt = SELF_DECLARED if in_use else ""
    return Match(None, (match.person,), doubt) if doubt else match


def without_shared_ids(entries: Sequence[Identity]) -> list[Identity]:
    """Rule 5: an address or further id that several rows have, such as "n/a", identifies nobody."""
    counts = Counter(value for e in entries for value in {id_key(e.email), *(id_key(one.value) for one in e.ids)})
    return [
        replace(
            entry,
            ids=(*entry.ids[:1], *(one for one in entry.ids[1:] if counts[id_key(one.value)] == 1)),
            email=entry.email if counts[id_key(entry.email)] == 1 else "",
        )
        for entry in entries
    ]


def refuse_renumbering(directory: Directory, entries: Sequence[Identity]) -> None:
    """Ids that are row numbers move when the list is sorted, and would take links and hand-ins to other people."""
    listed = {directory.match(entry).person for entry in entries}
    for entry in entries:
        holder = directory.match(Identity(entry.key, ids=entry.ids[:1])).person
        if holder and folded(holder.key) == folded(entry.key) and (holder.email or holder.has_name):
            by_address = directory.match(Identity(entry.key, email=entry.email)).person
            meant = [by_address] if by_address else directory.named(entry.name) if entry.has_name else []
            if holder not in meant and set(meant) - listed:
                raise UserError(
                    f"This roster gives {entry.name or entry.email} the id {entry.key}, which was someone else's. "
                    "Links and hand-ins follow the id, so keep everyone's as it was. Nothing was changed."
                )


class GroupNames:
    """Rule 6, over the names of one assignment's groups."""

    def __init__(self, groups: Iterable[str]) -> None:
        self._spelled: defaultdict[str, list[str]] = defaultdict(list)
        for group in groups:
            for spelling in group_spellings(group):
                self._spelled[spelling].append(group)

    def called(self, name: str) -> list[str]:
        """The groups that a hand-in's name can mean: those of exactly its words, or else of the same run together."""
        exact, joined = (self._spelled[spelling] for spelling in group_spellings(name))
        return exact or joined

    def sent_by(self, name: str, senders_groups: Sequence[str]) -> list[str]:
        """The same, but only the sender's own if they are in any. None is left if the list is another assignment's."""
        return [group for group in self.called(name) if group in senders_groups or not senders_groups]
