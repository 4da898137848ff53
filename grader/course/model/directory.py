"""Say who one entry is. A false match would show one student another's work. `matching` has the rules for lists.

1. A known id is that person. If people type ids of its kind, the names must not disagree.
2. The same value under another kind of id is that person if the names agree, or if a file is named by it.
3. Anything less, such as the same name, is a question for staff.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from grader.course.model.names import name_key, names_agree, same_name, spellings
from grader.course.model.people import INTERCHANGEABLE, SHARED, TYPED, Identity, OutsideId, Person
from grader.text import id_key


class Match(NamedTuple):
    person: Person | None = None
    """Who it certainly is."""
    suspects: tuple[Person, ...] = ()
    """Who else it may be."""
    reason: str = ""
    mistaken: Person | None = None
    """Who was wrongly given this file before."""


class Directory:
    """People by their outside ids and names."""

    def __init__(self, people: Iterable[tuple[Person, Iterable[OutsideId]]]) -> None:
        self._holders: defaultdict[OutsideId, list[Person]] = defaultdict(list)
        self._named: defaultdict[str, list[Person]] = defaultdict(list)
        self.ids: dict[Person, set[OutsideId]] = {}
        for person, ids in people:
            self.ids[person] = set(ids)
            for one in self.ids[person]:
                self._holders[one].append(person)
            for spelling in spellings(person.name):
                self._named[spelling].append(person)
        self._schemes = {one.scheme for one in self._holders}

    def match(self, identity: Identity) -> Match:
        ids = identity.stored_ids
        if settled := self._holding([identity.entry_id]):
            return Match(settled[0])
        strong = [one for one in ids if one.scheme not in SHARED]
        if holders := self._holding(strong):
            return self._among_holders(identity, strong, holders)
        verdicts = self._by_values(identity, ids)
        if len(sure := [person for person in verdicts if verdicts[person]]) == 1:
            return Match(sure[0])
        if suspects := [person for person in verdicts if verdicts[person] is not False]:
            return Match(None, tuple(suspects), "They have the same id or file name, but from different sources.")
        if gone := [p for one in strong for p in self._holders[one] if _agree(identity, p) is not False]:
            return Match(None, tuple(dict.fromkeys(gone)), "Someone who was removed had the same id.")
        namesakes = [person for person in self.named(identity.name) if not self._told_apart(ids, person)]
        return Match(None, tuple(namesakes), "They have the same name, but no id in common.")

    def fitting(self, identity: Identity) -> dict[Person, bool]:
        """Everyone whom an entry's ids fit, and whether surely. One person may have been entered twice."""
        ids = identity.stored_ids
        strong = [one for one in ids if one.scheme not in SHARED]
        verdicts = {person: bool(fits) for person, fits in self._by_values(identity, ids).items() if fits is not False}
        return verdicts | {p: self._among_holders(identity, strong, [p]).person == p for p in self._holding(strong)}

    def by_name_alone(self, identity: Identity) -> list[Person]:
        """Those of this name who have no id that could be compared with the entry's."""
        ids = identity.stored_ids
        numbered = any(scheme == "id" and "@" not in value for scheme, value in ids)
        namesakes = (person for person in self.named(identity.name) if not self._told_apart(ids, person))
        return [one for one in namesakes if not (numbered and any(scheme == "id" for scheme, _ in self.ids[one]))]

    def by_login_in_name(self, text: str) -> list[Person]:
        """Only a list of logins can tell Brightspace's "LOGIN, Name" from "SURNAME, First name"."""
        login, _, name = text.partition(", ")
        holder = self.match(Identity("", ids=(OutsideId("id", login),))).person if name else None
        return [holder] if holder and name_key(holder.name) == name_key(name) else []

    def named(self, name: str) -> list[Person]:
        found = (person for spelling in spellings(name) for person in self._named[spelling] if not person.removed)
        return sorted({one for one in found if same_name(one.name, name)}, key=lambda person: person.id)

    def meant_by(self, text: str) -> list[Person]:
        """Whom staff can mean by an id or, failing that, a full name."""
        ids = [OutsideId(scheme, id_key(text)) for scheme in ("key", "id", "email")]
        others = [OutsideId(scheme, id_key(text)) for scheme in self._schemes - {"file", "file name", "entry"}]
        return self._holding(ids) or self._holding(others) or self.named(text)

    def _holding(self, ids: Iterable[OutsideId]) -> list[Person]:
        found = {person for one in ids for person in self._holders[one] if not person.removed}
        return sorted(found, key=lambda person: person.id)

    def _among_holders(self, identity: Identity, ids: list[OutsideId], holders: list[Person]) -> Match:
        issued = self._holding(one for one in ids if one.scheme.partition(":")[0] not in TYPED)
        if len(issued) == 1:
            others = tuple(person for person in holders if person != issued[0])
            return Match(issued[0], others, "One entry has an id of each.")
        if len(holders) > 1:
            return Match(None, tuple(holders), "One entry has an id of each.")
        shared = {value for _, value in self.ids[holders[0]].intersection(ids)}
        if len(shared) > 1 or _agree(identity, holders[0]) is not False:
            return Match(holders[0])
        return Match(None, tuple(holders), "They have the same id, but different names.")

    def _by_values(self, identity: Identity, ids: set[OutsideId]) -> dict[Person, bool | None]:
        values = [value for scheme, value in ids if scheme in INTERCHANGEABLE]
        alike = self._holding(OutsideId(scheme, value) for value in values for scheme in INTERCHANGEABLE)
        return {person: self._by_value(identity, ids, person) for person in alike}

    def _by_value(self, identity: Identity, ids: set[OutsideId], person: Person) -> bool | None:
        """Rule 2. None if it is unsure."""
        alike = [(a, b) for a in ids for b in self.ids[person] if a.value == b.value]
        alike = [(a, b) for a, b in alike if a.scheme in INTERCHANGEABLE and b.scheme in INTERCHANGEABLE]
        pairs = [{a.scheme, b.scheme} for a, b in alike]
        for a, b in alike:
            if (a.scheme == "file name") != (b.scheme == "file name"):
                other, key = (b, person.key) if a.scheme == "file name" else (a, identity.key)
                # A file's name can equal Canvas's number for someone, or the start of their address, by chance.
                # That will do only for the id that the roster lists them by, or for a sheet's row, which has no key.
                if other.scheme == "id" or id_key(key) in ("", other.value):
                    return True
        if any("file name" in pair for pair in pairs):
            return None
        if self._told_apart(ids, person) or all(pair == {"login"} for pair in pairs):
            return False  # Two addresses that differ after the @ are two people's.
        agree = _agree(identity, person)
        return True if agree is None and {"id", "login"} in pairs else agree

    def _told_apart(self, ids: set[OutsideId], person: Person) -> bool:
        """Whether a system that has one id a person gave them different ones."""
        schemes = {scheme for scheme, _ in ids} - {"id", "email", "file", *SHARED}
        return any(one.scheme in schemes and one not in ids for one in self.ids[person])


def _agree(identity: Identity, person: Person) -> bool | None:
    return names_agree(identity.name, person.name) if identity.has_name and person.has_name else None
