"""Say who hands in an assignment together."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from grader.course.model import ConfirmationNeededError, Group, Person
from grader.course.model.lateness import extension_of
from grader.course.model.names import name_key
from grader.course.services import assignments, variants
from grader.course.store import Record, hand_ins, people
from grader.course.store.decisions import log
from grader.errors import UserError
from grader.text import listed, sentences, token_of

of = people.groups


def set_groups(
    record: Record, name: str, members: Mapping[str, Sequence[str]], *, confirmed: Collection[str] = (), who: str
) -> list[str]:
    """Replace an assignment's groups. A member is an id or a full name. Returns notices."""
    with record.transaction():
        assignments.get(record, name)
        directory, before = people.directory(record), {group.author: group for group in of(record, name)}
        new, placed = {}, dict[Person, str]()
        for title, texts in members.items():
            for text in texts:
                if len(meant := directory.meant_by(text)) != 1:
                    fits = f"{len(meant)} students" if meant else "no student"
                    raise UserError(f"{text!r}, in {title}, fits {fits}. Use ids from the roster. Nothing was changed.")
                if placed.setdefault(meant[0], title) != title:
                    raise UserError(f"{meant[0]} is in both {placed[meant[0]]} and {title}. Nothing was changed.")
        for title in dict.fromkeys(placed.values()):
            if (author := _author(record, title)) in new:
                raise UserError(f"{author.name} and {title} are the same name. Spell it one way. Nothing was changed.")
            new[author] = Group(author, tuple(sorted((p for p in placed if placed[p] == title), key=lambda p: p.key)))
            _adopt(record, name, author, [p for p in directory.named(title) if p not in placed])
        if new and (concerns := _concerns(record, name, before, new)).keys() - confirmed:
            raise ConfirmationNeededError(concerns)
        for author in before.keys() & new.keys():
            keep_extension(
                record, name, before[author], set(before[author].members) & set(new[author].members), who=who
            )
        people.set_groups(record, name, new.values())
        variants.reconsider(record)
        for author in before | new:
            was, now = (groups[author].members if author in groups else () for groups in (before, new))
            if was != now:
                old, keys = (", ".join(one.key for one in both) for both in (was, now))
                log(record, who, f"set the members of {author.name}", name, before=old, after=keys)
    handed_in = {one.author for one in hand_ins.of_assignment(record, name)}
    lists = {
        "Handed in alone, which counts for them alone until their group hands in": [
            one.key for g in new.values() if g.author.id not in handed_in for one in g.members if one.id in handed_in
        ],
        "In no group, so they hand in alone": [
            one.key for one in people.with_roles(record, "student") if new and one not in placed
        ],
        "No longer a group, so its hand-in counts for nobody": [
            author.name for author in before if author not in new and author.id in handed_in
        ],
    }
    return sentences(lists)


def keep_extension(record: Record, name: str, group: Group, staying: Collection[Person], *, who: str) -> None:
    """Work that was on time by one member's extension stays so when they leave, as the group is given it."""
    policy, left = assignments.get(record, name).policy, Group(group.author, tuple(staying)).ids
    had = extension_of(policy, group.ids)
    if had != extension_of(policy, left) and any(hand_ins.of_author(record, name, author) for author in left):
        assignments.extend(record, name, group.author, had, who=who)


def _concerns(record: Record, name: str, before: dict[Person, Group], new: dict[Person, Group]) -> dict[str, str]:
    """Who would gain or lose a group's hand-in. A list that was sorted anew can give every group another's name."""
    everyone, moves = people.everyone(record), []
    for author in before | new:
        senders = {everyone[one.sender] for one in hand_ins.of_author(record, name, author.id)}
        now = set(new[author].members if author in new else ())
        strangers = {one for one in senders - now if one.role == "student" and not one.removed}
        was = set(before[author].members) if author in before else strangers
        if senders and was and was != now:
            changes = {"would get its work and grade": now - was, "would lose its grade": was - now}
            told = [f"{listed(sorted(map(str, some)), 10)} {what}" for what, some in changes.items() if some]
            moves.append(f"{author.name} has handed in: {'; '.join(told)}.")
    return {token_of(moves): " ".join(moves)} if moves else {}


def _author(record: Record, title: str) -> Person:
    known = (group for group in people.with_roles(record, "group") if name_key(group.name) == name_key(title))
    return next(known, None) or people.add(record, title, title, role="group")


def _adopt(record: Record, name: str, group: Person, namesakes: list[Person]) -> None:
    """A download's folder "Group 5" was taken for a student before the groups were known."""
    if len(namesakes) == 1 and namesakes[0].id not in people.links(record):
        [entry] = namesakes
        if hand_ins.of_author(record, name, entry.id) and not hand_ins.of_author(record, name, group.id):
            hand_ins.give(record, name, entry, group)
            if not any(hand_ins.of_author(record, one.name, entry.id) for one in assignments.every(record)):
                people.drop_ids(record, entry, people.outside_ids(record)[entry.id])
                people.update(record, replace(entry, removed=True))
