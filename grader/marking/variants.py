"""Marking a notebook on its author's own data, and holding what was done on other data."""

from collections.abc import Mapping
from contextlib import suppress

from grader import notebooks
from grader.errors import BrokenAssignmentError, GraderError
from grader.given import PLACEHOLDER, filled
from grader.marking.assembly import assemble
from grader.marking.blame import is_written_out, reads_data
from grader.marking.checks import Checks
from grader.marking.digests import digest
from grader.marking.holding import hold
from grader.marking.pictures import without_saved_pictures
from grader.marking.replay import Replay, Traits, traits_of
from grader.marking.runs import Mark, Marked, with_sources
from grader.notebooks.cells import Cell
from grader.notebooks.given_values import Claim, claim_in, with_values
from grader.outline import Outline
from grader.results import FULL_MARKS, AnswerResult, Hold, Result
from grader.runner.datanames import data_file_meant, differing_data
from grader.spec.answer import Answer
from grader.spec.assignment import Assignment
from grader.spec.own_starter import written
from grader.spec.variant_slips import words_of
from grader.spec.variants import Variants
from grader.submission import Submission
from grader.text import id_key
from grader.variants import Variant

_PUT_BACK = "The given values in your notebook were not those of your own data, so yours were put in their place."
_CHANGED = "Your data has changed since you got the assignment, so the numbers here may differ from those that you saw."
_UNNAMED = (
    "This notebook does not say whose data it has. It was run on your own, so its numbers and figures here may differ "
    "from those that you saw."
)
_OTHER_ID = (
    "This notebook names the data for `{}`, and we do not know that id as yours. It was run on your own data, so its "
    "numbers and figures here may differ from those that you saw."
)
_MAY_FIT_OTHER_DATA = "The notebook does not say whose data it has, so this may have been worked out from other data."
_QUOTES_OTHER_DATA = "This may have been written about other data than that of the output and figures shown here."


class VariantMarker:
    """Grades the notebooks of an assignment that has variants."""

    def __init__(self, assignment: Assignment, variants: Variants, checks: Checks) -> None:
        self._assignment, self._variants = assignment, variants
        self._answers, self._varying = list(assignment.automatic_answers()), varying(assignment, checks)
        self._replay = Replay(assignment, variants, self._varying)

    def grade(self, submission: Submission, read: list[Cell], mark: Mark) -> Result:
        """`read` holds the notebook's cells, not yet split."""
        claim, options = claim_in(read), self._variants.options
        outline = self._starter_of(claim)
        cells, is_own = notebooks.split(read, outline), id_key(claim.id) == id_key(submission.variant)
        files, code = self._without_data(submission), [cell.source for cell in cells if cell.kind == "code"]
        try:
            own = self._variants.of(submission.variant)
            has_other_values = with_values(code, own.code)[0] != code
            if not is_own or claim.stamp != own.stamp or has_other_values:
                cells = without_saved_pictures(cells)  # They show other data than that of this run.
            with self._assignment.on(own):
                first = mark(cells, files | self._edited_data(submission, files, claim), None)
                traits = traits_of(self._varying)
        except BrokenAssignmentError as error:  # The other students' variants may be sound.
            raise GraderError(f"The data for {submission.variant!r} cannot be graded on. {error}") from error
        if own.id:
            self._refuse_typed_chains(first, own)
        if not is_own:
            self._try_named_data(claim, mark, cells, files, first, traits)
        elif self._is_outdated(claim, own):
            self._hold_lost(first, Hold(cause="changed_data"))
        if own.id and not claim.id:
            self._flag_typed_losses(first, own)
        if options.replay and own.id:
            self._replay.run(mark, cells, files, first, own, traits)
        result = assemble(outline, cells, first, submission.files)
        self._make_own(result, own, is_own=is_own)
        if own.id and not claim.id:
            result.notes.append(_UNNAMED)
        elif own.id and not is_own:
            result.notes.append(_OTHER_ID.format(claim.id))
        elif own.id and self._is_outdated(claim, own):
            result.notes.append(_CHANGED)
        elif own.id and not claim.is_typed and has_other_values:
            result.notes.append(_PUT_BACK)
        return result

    def _starter_of(self, claim: Claim) -> Outline:
        """The starter that the student had, whose prompts must not pass for their own words."""
        with suppress(BrokenAssignmentError):
            return self._assignment.outline_for("" if claim.is_typed else claim.id)
        return self._assignment.outline

    def _is_outdated(self, claim: Claim, variant: Variant) -> bool:
        """Whether the notebook's release had other data for this same id."""
        if claim.stamp.partition("-")[0] == variant.stamp.partition("-")[0]:
            return claim.stamp != variant.stamp
        return claim.release not in ("", self._variants.stamp)

    def _without_data(self, submission: Submission) -> dict[str, bytes]:
        """The handed-in files, but for copies of those that differ between variants."""
        ours, varied = list(self._assignment.data_files()), self._variants.shared.files
        return {
            name: content
            for name, content in submission.files.items()
            if name not in varied and data_file_meant(name, ours) not in varied
        }

    def _edited_data(self, submission: Submission, others: dict[str, bytes], claim: Claim) -> dict[str, bytes]:
        """The copies that are not as they were released. Any assignment runs on those, and holds what is lost."""
        copies = {name: content for name, content in submission.files.items() if name not in others}
        with suppress(BrokenAssignmentError):
            released = self._variants.of(claim.id).files if copies else {}
            return {name: copies[name] for name in differing_data(released, copies)}
        return {}

    def _refuse_typed_chains(self, first: Marked, own: Variant) -> None:
        """Another variant's answers all follow from one another, so typing them in must earn no follow-through."""
        for answer in self._varying:
            result, earlier = first.of(answer), with_sources([answer]) - {answer}
            names = [each.name for each in earlier]
            if result.verdict != "follow_through" or not is_written_out(first.steps[answer], own, names):
                continue
            slips = [each for each in earlier if first.of(each).verdict in ("incorrect", "partial")]
            # A known mistake on this data shows that the work was done on it.
            if any(
                each in self._varying
                and not reads_data(first.steps[each], own)
                and first.of(each).mistake not in {known.name for known in each.mistakes}
                for each in slips
            ):
                result.verdict, result.score, result.carried_from = "incorrect", 0, []
                result.message = (
                    "This fits the earlier numbers that you typed in, but neither they nor it fit your data."
                )
                result.review = "If it was worked by hand from an earlier slip, a person can give it its marks."

    def _flag_typed_losses(self, first: Marked, own: Variant) -> None:
        """With no id, nothing shows which data a typed number was worked from: its author may have several ids."""
        for answer in (each for each in self._varying if _is_lost(first.of(each))):
            if not first.of(answer).review and not reads_data(first.steps[answer], own):
                first.of(answer).review = _MAY_FIT_OTHER_DATA

    def _hold_lost(self, first: Marked, reason: Hold) -> None:
        for answer in self._varying:
            if _is_lost(result := first.of(answer)):
                _hold_unjudged(result, reason)

    def _try_named_data(
        self,
        claim: Claim,
        mark: Mark,
        cells: list[Cell],
        files: dict[str, bytes],
        first: Marked,
        own: Mapping[Answer, Traits],
    ) -> None:
        """Hold what is right on the data that the notebook names. If it names none, it may have had the shared data."""
        if not claim.id and not any(_is_lost(first.of(answer)) for answer in self._varying):
            return
        reason = Hold(cause="other_variant", subject=claim.id) if claim.id else Hold(cause="shared_data")
        try:
            with self._assignment.on(named := self._variants.of(claim.id)):
                second, theirs = mark(cells, files, self._answers), traits_of(self._varying)
        except BrokenAssignmentError:
            self._hold_lost(first, reason)
            return
        self._refuse_typed_chains(second, named)
        held = []
        for answer in self._answers:
            result, there = first.of(answer), second.of(answer)
            differs = own[answer] != theirs.get(answer) if answer in own else answer in self._varying
            gains = there.score > result.score and (answer in self._varying or answer.kind != "function")
            if gains or (claim.id and differs and (there.score or there.verdict in FULL_MARKS)):
                held.append(answer)
            # No words from that run are passed on: a notebook could fill them with the other student's data.
            elif there.held and _is_lost(result):
                _hold_unjudged(result, reason)
            elif claim.id and there.mistake and there.score == result.score and not result.held:
                result.mistake, result.hint, result.message = there.mistake, there.hint, ""  # It fits what they saw.
        if any(each.replay_points for each in held):
            self._replay.run(mark, cells, files, second, named, theirs)
        for answer in held:
            result, there = first.of(answer), second.of(answer)
            _hold_unjudged(result, reason.model_copy(update={"earned": there.score}))
            result.digest = digest(result.digest, f"{there.score:g}")
            result.notes = [f"On that data it would earn {there.score:g} of its {there.max_score:g} points."]
        if self._is_outdated(claim, named):
            self._hold_lost(first, reason)

    def _make_own(self, result: Result, own: Variant, *, is_own: bool) -> None:
        """Show the student's own values, and keep a person's mark from passing to the same words about other data."""
        plain = self._assignment.plain_outline.questions
        given = result.given = written(own)
        for question, asked, marked in zip(self._assignment.questions, plain, result.questions, strict=True):
            marked.prompt, marked.text_prompt = filled(asked.prompt, given), filled(asked.text_prompt, given)
            automatic = [each for each in question.answers if each.kind != "text"]
            text_varies = not automatic or any(each in self._varying for each in automatic)
            text_varies |= bool(PLACEHOLDER.search(words_of(question)))
            for answer, mark in zip(question.answers, marked.answers, strict=True):
                mark.hint, mark.check = filled(mark.hint, given), filled(mark.check, given)
                if own.id and (text_varies if answer.kind == "text" else answer in self._varying):
                    mark.digest = digest(mark.digest, own.stamp)
                    mark.notes += [_QUOTES_OTHER_DATA] * bool(mark.text and not is_own)


def varying(assignment: Assignment, checks: Checks) -> list[Answer]:
    """The answers whose verdict may depend on the variant, in their order."""
    found: list[Answer] = []
    for answer in assignment.automatic_answers():
        if (
            not answer.has_reference
            or checks.uses_given(answer)
            or any(assignment.varies(answer, route) for route in answer.routes)
            or not with_sources([answer]).isdisjoint(found)
        ):
            found.append(answer)
    return found


def _is_lost(result: AnswerResult) -> bool:
    return result.verdict not in (*FULL_MARKS, "missing") and not result.held


def _hold_unjudged(result: AnswerResult, reason: Hold) -> None:
    """Nothing that was said against it on our data still applies."""
    result.score, result.mistake, result.call, result.fault, result.carried_from = 0, None, None, None, []
    result.hint = result.check = result.message = result.fingerprint = ""
    result.verdict, result.notes = "error", []
    hold(result, reason)
