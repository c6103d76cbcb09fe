"""Give each sample its row of the sample sheet, by id and never by position."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

import numpy as np

from efs.data.facts.losses import rows_of_real_samples
from efs.data.facts.matching import confusable, is_normal_tissue, match_ids
from efs.data.facts.records import records
from efs.data.facts.sheet import Match, Sheet, best_match, sheets_of
from efs.data.names import repeated
from efs.data.options import NeedsChoice, Orientation
from efs.data.reading.formats import WITHIN
from efs.data.reading.formats.cls import Labels
from efs.data.reading.formats.kinds import shared_kinds
from efs.data.reading.limits import MAX_SAMPLES
from efs.data.reading.parsing.cells import is_number
from efs.data.reading.parsing.grid import Grid, texts_of
from efs.data.reading.parsing.table import FULL_HEADING, Side, Table
from efs.data.vocabulary import ANY_ID, SAMPLE_ID, SUBJECT
from efs.errors import InputError
from efs.wording import counted, listed, quoted

MAX_ID_COLUMNS = 6
PATIENT = "patient id"
NOT_IN_SHEET = "with no row in the sheet"
_NORMAL = "of normal tissue"
_LISTED = "listed"
_LISTING = "\0listing"  # a note that no file can have, which holds one of those three
SURE = 0.5
SHOWN_PAIRS = 4


@dataclass(frozen=True)
class Link:
    samples_in: Orientation
    sheets: list[Sheet]
    share: float  # of the samples that the sheets list


def find_in_sheets(table: Table, grids: Sequence[Grid]) -> Link | None:
    """Where the grids list the table's rows or columns, be that down or across."""
    sides: dict[Orientation, Side] = {"rows": table.rows, "columns": table.columns}
    best = None
    for flipped in (False, True):
        sheets = list(sheets_of(grids, flipped))
        cells = {name for sheet in sheets for column in sheet.columns for name in column}
        # Near misses take time to find, so the likelier side goes first.
        for samples_in, side in sorted(
            sides.items(), key=lambda item: (-item[1].among(cells).mean(), len(item[1]))
        ):
            if table.samples_in not in (None, samples_in):
                continue
            if found := _match_side(side, sheets):
                link = Link(samples_in, sheets, found[1].score / len(side))
                if link.share > SURE:
                    return link
                best = link if best is None or link.share > best.share else best
    return best


def join_by_position(table: Table, classes: Labels) -> None:
    if len(classes.labels) != len(table.rows):
        raise InputError(
            f"The CLS file labels {len(classes.labels):,} samples, but the data file has "
            f"{len(table.rows):,}. It has no ids, so the two must list the same samples in order."
        )
    table.rows.notes = {"class": classes.labels} | {
        heading: note for heading, note in table.rows.notes.items() if heading != "class"
    }
    table.label = "class"
    if classes.doubt:
        table.warn("cls-codes", classes.doubt)


def _match_side(side: Side, sheets: Sequence[Sheet]) -> tuple[np.ndarray, Match] | None:
    """Those of the side's ids that the sheets know best, and where they know them."""
    candidates = [side.names] if side.named else []
    for heading, note in side.notes.items():
        unique_text = len(set(note)) == len(note) and not is_number(note[0])
        if heading == FULL_HEADING:
            in_full = any(note[0] in column for sheet in sheets for column in sheet.columns)
            candidates.insert(0 if in_full else 1, note)
        elif unique_text or heading in SAMPLE_ID or heading in SUBJECT or heading in ANY_ID:
            candidates.append(note)
    found = []
    for ids in candidates[:MAX_ID_COLUMNS]:
        if match := best_match(ids, sheets):
            found.append((ids, match))
            if match.score == len(ids):
                break
    return max(found, key=lambda pair: pair[1].score, default=None)


def join_sheet(table: Table, sheets: Sequence[Sheet]) -> None:
    """Annotate the table's rows. Those that the sheet does not list get blanks."""
    if not (found := _match_side(table.rows, sheets)):
        raise no_match(table, sheets)
    ids, match = found
    table.label = None
    table.has_sheet = True
    their_ids, notes = match.read()
    notes = {h: note for h, note in notes.items() if any(note) or h not in table.rows.notes}
    rows_of: dict[str, list[int]] = {}
    for row, name in enumerate(their_ids):
        rows_of.setdefault(name, []).append(row)

    samples = table.rows
    normal = _normal_tissue(table, ids, match)
    pairs = {name: match.pairs[name] for name in ids[~normal] if name in match.pairs}
    known = np.array([name in pairs for name in ids])
    near = [name for name in dict.fromkeys(ids[known]) if pairs[name] != name]
    taken = {"", *pairs.values()}
    spare = [name for name in rows_of if name not in taken and not name.startswith("#")]
    _report(table, near, pairs, samples.names[~known & ~normal], spare)
    lost = rows_of_real_samples(their_ids, notes, [rows_of[name][0] for name in spare])
    table.unmatched = {heading: note[lost] for heading, note in notes.items()}

    partners = np.array([pairs.get(name, name) for name in ids], object)
    if several := repeated(pairs.values()):
        samples.add_note(PATIENT, partners)
        table.warn(
            "several-samples",
            f"{counted(len(several), 'patient')} of the sheet gave more than one sample, and each "
            f"got the patient's facts: {listed(several)}.",
        )
    elif ids is samples.names or ids is samples.notes.get(FULL_HEADING):
        samples.names = partners

    own = samples.notes
    rows = [rows_of[pairs[name]] for name in ids[known]]
    found_notes, table.sheet_clashes = records(notes, rows, their_ids)
    samples.notes = {}
    for heading, note in found_notes.items():
        samples.notes[heading] = own.get(heading, texts_of([""] * len(ids))).copy()
        samples.notes[heading][known] = note
    for heading, note in own.items():
        if heading not in notes or (note != samples.notes[heading]).any():
            samples.add_note(heading, note)
    samples.notes[_LISTING] = texts_of(np.select([known, normal], [_LISTED, _NORMAL], NOT_IN_SHEET))


def take_unlisted(table: Table) -> np.ndarray | None:
    """Remove from the notes, and return, why the sheet says nothing of each sample; or ""."""
    notes = table.rows.notes
    # Where several tables disagree, the first one counts.
    found = [notes.pop(heading) for heading in list(notes) if heading.startswith(_LISTING)]
    return np.where(found[0] == _LISTED, "", found[0]) if found else None


def _normal_tissue(table: Table, ids: np.ndarray, match: Match) -> np.ndarray:
    """A patient's facts are about the tumour."""
    normal = np.array(
        [match.by_patient and match.pairs.get(n, n) != n and is_normal_tissue(n) for n in ids]
    )
    if normal.any():
        table.warn(
            "normal-tissue",
            f"The sheet lists patients, so {counted(normal.sum(), 'sample')} of normal tissue "
            f"took no outcome from it, and were left out of any study or score: "
            f"{listed(ids[normal], most=20)}.",
        )
    return normal


def no_match(table: Table, sheets: Sequence[Sheet]) -> InputError:
    ours = [listed(side.names, most=3) for side in (table.rows, table.columns) if side.named]
    if not ours or not sheets:
        return InputError(
            "Labels are joined by sample id, never by position, and one of the two files has no "
            "ids. Add them, or put the classes in a column of the data file."
        )
    for column in (column for sheet in sheets for column in sheet.columns[:MAX_ID_COLUMNS]):
        if cause := _why_unmatched(table, column):
            return cause
    theirs = [text for text in sheets[0].columns[0] if text][1:]
    return InputError(
        f"No sample id in the sheet matches the data file, which has {', then '.join(ours)}. The "
        f"sheet has {listed(theirs, most=3) or 'no rows'}. Labels are joined by id, never by "
        "position: use the same ids in both files."
    )


def _why_unmatched(table: Table, theirs: np.ndarray) -> InputError | None:
    """If the ids are there, but could be mistaken for each other."""
    for side in (table.rows, table.columns):
        for one, other in ((side.names, theirs), (theirs, side.names)):
            twins = sorted(confusable(set(one)))
            if any(match_ids([name], other) or match_ids(other, [name]) for name in twins[:2]):
                return InputError(
                    f"Ids such as {listed(twins, most=4)} differ only in signs, which the other "
                    "file has lost (R turns them into dots). Rename the samples in both files, "
                    "with letters such as pos and neg.",
                    "labels",
                )
        if len(side) <= MAX_SAMPLES and len(pairs := match_ids(side.names, theirs, True)) > 3:
            name = next(iter(pairs.values()))
            fitting = sorted(ours for ours in pairs if pairs[ours] == name)
            text = (
                f"The sheet's id {quoted(name)} fits {listed(fitting)}. If those are samples of "
                "one patient, head the sheet's ids 'patient'. If they are kinds of value, "
            )
            if side is table.columns and (kinds := shared_kinds(dict(enumerate(side.names)))):
                within = f"{table.worksheet}{WITHIN}" if table.other_grids else ""
                return NeedsChoice(text + "choose one", "worksheet", [within + k for k in kinds])
            return InputError(text + "mark the cells of one kind.", "labels")
    return None


def _report(
    table: Table, near: list[str], pairs: dict[str, str], unlisted: np.ndarray, spare: list[str]
) -> None:
    if near:
        examples = ", ".join(
            f"{quoted(PureWindowsPath(name).name)} as {quoted(pairs[name])}"
            for name in near[:SHOWN_PAIRS]
        )
        table.warn(
            "near-ids",
            f"Matched {counted(len(near), 'sample id')} spelled differently in the sheet, each to "
            f"its only possible partner: {examples}{', …' if len(near) > SHOWN_PAIRS else '.'}",
        )
    if len(unlisted):
        table.warn(
            "not-in-sheet",
            f"Left out of any study or score: {counted(len(unlisted), 'sample')} with no row in "
            "the sample sheet: "
            f"{listed(unlisted, most=20)}.",
        )
    if spare:
        table.warn(
            "only-in-sheet",
            f"The data file has no values for {counted(len(spare), 'id')} in the sample sheet: "
            f"{listed(spare, most=20)}.",
        )
