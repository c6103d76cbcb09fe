"""The model as a spreadsheet with live formulas. It follows a prediction step by step."""

import io
from collections.abc import Iterator

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs

from efs.bundle.workbook import FIRST_ROW, Sheets, Span
from efs.data.facts.column import ALLELES
from efs.data.preparation.depth import LibrarySize, MedianRatio
from efs.data.preparation.scaling import Scaling
from efs.data.preparation.step import Step, if_number
from efs.outcomes import Values
from efs.report.wording import answers_note
from efs.study.external.ranges import FAR
from efs.study.external.transfer import MIN_REFERENCE
from efs.study.study import Study
from efs.wording import sentences

MOST_MARKERS = 2000
TOTAL = "total counts"
_ACTIVATIONS = {"tanh": "TANH({})", "logistic": "(1+TANH(({})/2))/2", "linear": "{}"}
# A number, or the bound of a cell such as "<2.5"; anything else is a gap.
_READ = (
    'IF(ISNUMBER({0}),{0},IF(OR(LEFT({0},1)="<",LEFT({0},1)=">"),'
    'IFERROR(VALUE(SUBSTITUTE(MID({0},2,99),"=","")),""),""))'
)


def calculator(study: Study) -> bytes:
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(buffer := io.BytesIO(), options) as book:
        _Calculator(Sheets(book), study).write()
    return buffer.getvalue()


class _Calculator:
    def __init__(self, sheets: Sheets, study: Study) -> None:
        self.sheets = sheets
        self.study = study
        self.model = study.panel.model
        self.parts = list(self.model.preparation.parts())
        self.levels = study.design.covariates.levels if study.design.covariates else {}
        self.markers = [study.source.features[i] for i in self.model.preparation.columns]
        self.answers = ["predicted", *(f"P({name})" for name in study.classes), "check"]
        self.totals = [TOTAL for block, _ in self.parts if isinstance(block.depth, LibrarySize)]
        self.inputs = ["sample", *self.levels, *self.totals, *self.markers]
        self.n_samples = int(np.clip(5000 // len(self.markers), 5, 100))

    def write(self) -> None:
        sheets = self.sheets
        front = sheets.front
        bold = sheets.book.add_format({"bold": True})
        shaded = sheets.book.add_format({"bg_color": "#FDF5E5"})
        share = sheets.book.add_format({"num_format": "0.0%"})
        for row, text in enumerate(self._instructions()):
            front.write_string(row, 0, text, None if row else bold)
        headings = [*self.answers, *self.inputs]
        for column, name in enumerate(headings):
            front.write_string(FIRST_ROW - 1, column, name, bold)
            front.set_column(column, column, min(max(len(name) + 3, 12), 30))
        front.set_column(len(self.answers) - 1, len(self.answers) - 1, 30)
        front.freeze_panes(FIRST_ROW, 0)
        sheets.constant("marker", self.markers)
        self._write_profile()

        for row in range(FIRST_ROW, FIRST_ROW + self.n_samples):
            sheets.begin(row)
            for column, formula in enumerate(self._answers()):
                look = share if 0 < column < len(self.answers) - 1 else None
                front.write_formula(row, column, f"={formula}", look, "")
            for column in range(len(self.answers), len(headings)):
                front.write_blank(row, column, None, shaded)

    def _answers(self) -> list[str]:
        sheets = self.sheets
        first = len(self.answers)
        everything = Span("Calculator", sheets.row, first, len(self.inputs))
        facts = Span("Calculator", sheets.row, first + 1, len(self.levels))
        totals = Span("Calculator", sheets.row, first + 1 + len(self.levels), len(self.totals))
        given = everything.cells[-len(self.markers) :]

        read = self._read(given)
        prepared, lacking = self._prepared(read, totals)
        outputs, gaps = self._outputs(prepared, facts)
        gaps += f"+{len(self.markers)}-COUNT({read})"
        check = (
            f'IF(SUM({self._far(prepared)})>0,"far from the study: check units",'
            f'IF({gaps}>0,({gaps})&" missing or not understood","ok"))'
        )
        shown = [f'IF({lacking},"",{formula})' for formula in self._verdicts(outputs)]
        shown.append(f'IF({lacking},"needs the whole profile: see above",{check})')
        empty = f"COUNT({read})=0"
        if self.study.panel.knows_empty_samples:
            empty = f"COUNTA({everything})=0"
        return [f'IF({empty},"",{formula})' for formula in shown]

    def _read(self, given: list[str]) -> Span:
        formulas = [_READ.format(cell) for cell in given]
        for block, at in self.parts:
            for j in at if block.recipe.zero_is_missing else ():
                formulas[j] = f'IF({given[j]}=0,"",{formulas[j]})'
        return self.sheets.step("as read", formulas)

    def _prepared(self, read: Span, totals: Span) -> tuple[Span, str]:
        """The markers' values, and the condition under which a depth is not known."""
        cells = list(read.cells)
        lacking = ["FALSE"]
        unused_totals = iter(totals.cells)
        for number, (block, at) in enumerate(self.parts, 1):
            depth = "1"
            if isinstance(block.depth, MedianRatio):
                depth, unknown = self._median_ratio(block.depth)
                lacking.append(unknown)
            elif block.depth:
                total = next(unused_totals)
                depth = f"(MAX(N({total}),1)/1000000)"
                lacking.append(f"N({total})<=0")
            for step in block.steps:
                after = self._apply(step, f"table {number}", [cells[j] for j in at], depth)
                for j, cell in zip(at, after.cells, strict=True):
                    cells[j] = cell
        return self.sheets.step("prepared", cells), f"OR({','.join(lacking)})"

    def _apply(self, step: Step, whose: str, cells: list[str], depth: str = "") -> Span:
        rows = {
            name: self.sheets.constant(f"{whose}: {step.name} {name}", array)
            for name, array in step.arrays.items()
        }
        formulas = (
            step.formula(x, depth, {name: row[j] for name, row in rows.items()})
            for j, x in enumerate(cells)
        )
        return self.sheets.step(step.name, formulas)

    def _profiles(self) -> list[MedianRatio]:
        return [block.depth for block, _ in self.parts if isinstance(block.depth, MedianRatio)]

    def _median_ratio(self, depth: MedianRatio) -> tuple[str, str]:
        """The sample's, and the condition under which it is not known."""
        profiles = self._profiles()
        top = 1 + sum(len(each.columns) for each in profiles[: profiles.index(depth)])
        n = len(depth.columns)
        column = 2 + self.sheets.row - FIRST_ROW
        own, usual = (f"Profile!{xl_range_abs(top, c, top + n - 1, c)}" for c in (column, 1))
        level = f"MEDIAN(IF(ISNUMBER({own}),{own}-{usual}))"
        if not depth.logged:
            level = f"2^MEDIAN(IF(ISNUMBER({own}),IF({own}>0,LN({own})/LN(2)-{usual})))"
        lacking = f"COUNT({own})<{max(MIN_REFERENCE * n / 2, 1)}"
        return self.sheets.step("depth", [f"IF({lacking},1,{level})"])[0], lacking

    def _far(self, prepared: Span) -> Span:
        known = self.study.panel.training_values
        reach = FAR * self.model.preparation.scaling.scale
        low = self.sheets.constant("lowest expected", np.nanmin(known, axis=0) - reach)
        high = self.sheets.constant("highest expected", np.nanmax(known, axis=0) + reach)
        ends = zip(prepared.cells, low.cells, high.cells, strict=True)
        return self.sheets.step(
            "far", (if_number(x, f"({x}<{a})+({x}>{b})", "0") for x, a, b in ends)
        )

    def _covariates(self, facts: Span) -> tuple[Span, str]:
        """As numbers, and how many of them are gaps."""
        formulas: list[str] = []
        firsts = []
        for (name, levels), cell in zip(self.levels.items(), facts.cells, strict=True):
            firsts.append(len(formulas))
            if not levels:
                formulas.append(_READ.format(cell))
                continue
            known = self.sheets.constant(f"categories of {name}", levels)
            same = (
                "EXACT({},TRIM({}))"
                if any(map(ALLELES.fullmatch, levels))
                else "LOWER({})=LOWER(TRIM({}))"
            )
            matches = [same.format(level, cell) for level in known.cells]
            formulas += [f'IF(OR({",".join(matches)}),1*({match}),"")' for match in matches]
        cells = self.sheets.step("covariates", formulas)
        return cells, f"{len(firsts)}-COUNT({','.join(cells[first] for first in firsts)})"

    def _outputs(self, prepared: Span, facts: Span) -> tuple[Span, str]:
        sheets = self.sheets
        network = self.model.network
        z = self._apply(self.model.preparation.scaling, "markers", prepared.cells).cells
        offsets = [""] * len(network.V)
        gaps = "0"
        if baseline := self.model.baseline:
            cells, gaps = self._covariates(facts)
            c = self._apply(Scaling(baseline.mean, baseline.scale), "covariates", cells.cells)
            spread = sheets.constant("spread left", baseline.spread)
            for j, slopes in enumerate(baseline.slopes.T):
                part = sheets.constant(f"covariates in marker {j + 1}", slopes)
                z[j] = f"({z[j]}-SUMPRODUCT({c},{part}))/{spread[j]}"
            start = sheets.constant("covariates' bias", baseline.weights[:, 0])
            for k, weights in enumerate(baseline.weights[:, 1:]):
                part = sheets.constant(f"covariates in output {k + 1}", weights)
                offsets[k] = f"+{start[k]}+SUMPRODUCT({c},{part})"

        inputs = sheets.step("inputs", (f"2*TANH({x}/2)" if network.softens else x for x in z))
        W = np.zeros((len(network.b), len(z)))
        W[:, network.features] = network.W * network.alpha.astype(float) ** 2
        hidden = self._layer("hidden", inputs, W, network.b, network.activation, [""] * len(W))
        V, b_out = network.last_layer()
        return self._layer("output", hidden, V, b_out, network.output_activation, offsets), gaps

    def _layer(
        self,
        name: str,
        inputs: Span,
        W: np.ndarray,
        b: np.ndarray,
        activation: str,
        offsets: list[str],
    ) -> Span:
        bias = self.sheets.constant(f"{name} bias", b)
        sums = []
        for k, row in enumerate(W):
            weights = self.sheets.constant(f"{name} {k + 1} weights", row)
            sums.append(f"SUMPRODUCT({inputs},{weights})+{bias[k]}{offsets[k]}")
        return self.sheets.step(name, map(_ACTIVATIONS[activation].format, sums))

    def _verdicts(self, outputs: Span) -> list[str]:
        outcome = self.study.design.outcome
        classes = self.study.classes
        if not classes:
            is_logged = isinstance(outcome, Values) and outcome.logged
            return [f"10^{outputs[0]}" if is_logged else outputs[0]]
        sheets = self.sheets
        names = sheets.constant("class", classes)
        sharpness = sheets.constant("inverse temperature", [self.model.inverse_temperature or 1])
        raised = (f"(({o}+1E-9)/(MAX({outputs})+1E-9))^{sharpness[0]}" for o in outputs.cells)
        odds = sheets.step("odds", raised)
        chances = [f"{each}/SUM({odds})" for each in odds.cells]
        call = f"INDEX({names},1,MATCH(MAX({odds}),{odds},0))"
        if (test := self.study.diagnosis) and test.threshold is not None:
            k = classes.index(test.positive)
            cut = sheets.constant("threshold", [test.threshold])
            call = f"IF({chances[k]}>{cut[0]},{names[k]},{names[1 - k]})"
        return [call, *chances]

    def _write_profile(self) -> None:
        levels = [each for d in self._profiles() for each in zip(d.columns, d.profile, strict=True)]
        if not levels:
            return
        sheet = self.sheets.book.add_worksheet("Profile")
        samples = [f"row {FIRST_ROW + 1 + i}" for i in range(self.n_samples)]
        sheet.write_row(0, 0, ["feature", "the study's level", *samples])
        for row, (feature, level) in enumerate(levels, 1):
            sheet.write_string(row, 0, self.study.source.features[feature])
            sheet.write_number(row, 1, float(level))
        sheet.set_column(0, 1, 22)

    def _instructions(self) -> Iterator[str]:
        recipes = [block.recipe for block, _ in self.parts]
        yield f"The panel of {self.study.source.name}. For research: it is no approved test."
        yield self.study.sentence
        are_counts = all(recipe.kind == "counts" for recipe in recipes)
        units = "raw counts" if are_counts else "values in the study's units, as read"
        gaps = {"not detected" if r.missing == "low" else "the study's mean" for r in recipes}
        blank = "A blank or 0" if any(r.zero_is_missing for r in recipes) else "A blank"
        yield (
            f"Paste one sample a row, with its name, into the shaded cells: {units}. {blank} "
            f"counts as {' or '.join(sorted(gaps))}."
        )
        yield sentences(
            self._profiles()
            and "Samples are normalised by their whole profile: in the worksheet Profile, also "
            "paste each sample's values of the features listed there, under its row's number.",
            self.totals
            and f"Under '{TOTAL}', give the sum of its counts over all the study's genes.",
        )
        yield answers_note(self.study)
