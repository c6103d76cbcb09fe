"""The model as a spreadsheet with live formulas. It follows a prediction step by step."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range, xl_range_abs, xl_rowcol_to_cell

from efs.data.preparation.counts import LogPerMillion
from efs.data.preparation.depth import Divide, LibrarySize, MedianRatio, Subtract
from efs.data.preparation.gaps import LowFill, ZeroFill
from efs.data.preparation.log import Log
from efs.outcomes import Values
from efs.report.wording import answers_note
from efs.study.external.ranges import FAR
from efs.study.external.transfer import MIN_REFERENCE
from efs.study.study import Study

MOST_MARKERS = 2000
FIRST_ROW = 7  # of the samples, from 0; the instructions and headings come before
TOTAL = "total counts"
_ACTIVATIONS = {"tanh": "TANH({})", "logistic": "(1+TANH(({})/2))/2", "linear": "{}"}
_STEPS = {
    LogPerMillion: "LOG(MAX({x}/{depth},0)+{offset},2)",
    Divide: "{x}/{depth}",
    Subtract: "{x}-{depth}",
    Log: "LOG(MAX({x},0)+{offset},2)",
}


class Span:
    """Cells side by side."""

    def __init__(self, sheet: str, row: int, first: int, count: int, fixed: bool = False) -> None:
        columns = range(first, first + count)
        self.cells = [f"{sheet}!{xl_rowcol_to_cell(row, c, fixed, fixed)}" for c in columns]
        area = (xl_range_abs if fixed else xl_range)(row, first, row, first + max(count, 1) - 1)
        self._area = f"{sheet}!{area}"

    def __getitem__(self, place: int) -> str:
        return self.cells[place]

    def __str__(self) -> str:
        return self._area


def calculator(study: Study) -> bytes:
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(buffer := io.BytesIO(), options) as book:
        _Calculator(book, study).write()
    return buffer.getvalue()


class _Calculator:
    def __init__(self, book: Workbook, study: Study) -> None:
        self.book = book
        self.study = study
        self.panel = study.panel
        self.front, self.model, self.working = map(
            book.add_worksheet, ("Calculator", "Model", "Working")
        )
        self.levels = study.design.covariates.levels if study.design.covariates else {}
        self.markers = [study.source.features[i] for i in self.panel.preparation.columns]
        self.answers = ["predicted", *(f"P({name})" for name in study.classes), "check"]
        self.totals = [TOTAL] * isinstance(self.panel.preparation.depth, LibrarySize)
        self.n_samples = int(np.clip(5000 // len(self.markers), 5, 100))
        self.constants: dict[str, Span] = {}
        self.row = self.column = 0  # of the next cell in Working

    def write(self) -> None:
        bold = self.book.add_format({"bold": True})
        to_fill = {"bg_color": "#FDF5E5"}
        for row, text in enumerate(self._instructions()):
            self.front.write_string(row, 0, text, None if row else bold)
        inputs = ["sample", *self.levels, *self.totals, *self.markers]
        for column, name in enumerate(headings := [*self.answers, *inputs]):
            self.front.write_string(FIRST_ROW - 1, column, name, bold)
            self.front.set_column(column, column, min(max(len(name) + 3, 12), 30))
        self.front.set_column(len(self.answers) - 1, len(self.answers) - 1, 30)
        self.front.freeze_panes(FIRST_ROW, 0)
        self.model.set_column(0, 0, 28)
        self.constant("marker", self.markers)
        if isinstance(depth := self.panel.preparation.depth, MedianRatio):
            self._profile(depth)
        shaded = self.book.add_format(to_fill)
        share = self.book.add_format({"num_format": "0.0%"})
        for row in range(FIRST_ROW, FIRST_ROW + self.n_samples):
            self.row = row
            self.column = 0
            for column, formula in enumerate(self._answers()):
                look = share if 0 < column < len(self.answers) - 1 else None
                self.front.write_formula(self.row, column, f"={formula}", look, "")
            for column in range(len(self.answers), len(headings)):
                self.front.write_blank(self.row, column, None, shaded)

    def constant(self, name: str, values: Iterable[Any]) -> Span:
        """A row of Model, written once."""
        if name not in self.constants:
            row = len(self.constants)
            values = np.array([*values]).tolist()
            self.model.write_string(row, 0, name)
            for column, value in enumerate(values, 1):
                write = (
                    self.model.write_string if isinstance(value, str) else self.model.write_number
                )
                write(row, column, value)
            self.constants[name] = Span("Model", row, 1, len(values), fixed=True)
        return self.constants[name]

    def step(self, title: str, formulas: Iterable[str]) -> Span:
        """Cells of Working, for the sample in hand."""
        first = self.column
        self.working.write_string(FIRST_ROW - 1, first, title)
        for formula in formulas:
            text = f"{{={formula}}}" if "MEDIAN(" in formula else f"={formula}"
            self.working.write_formula(self.row, self.column, text, None, "")
            self.column += 1
        return Span("Working", self.row, first, self.column - first)

    def _answers(self) -> list[str]:
        first = len(self.answers) + 1
        facts = Span("Calculator", self.row, first, len(self.levels) + len(self.totals))
        given = Span("Calculator", self.row, first + len(facts.cells), len(self.markers))
        depth, lacking = self._depth(facts)
        prepared = self.step("prepared", self._prepared(given, depth))
        outputs, gaps = self._outputs(prepared, facts)
        known = self.panel.training_values
        reach = FAR * self.panel.preparation.scaling.scale
        low = self.constant("lowest expected", np.nanmin(known, axis=0) - reach)
        high = self.constant("highest expected", np.nanmax(known, axis=0) + reach)
        ends = zip(prepared.cells, low.cells, high.cells, strict=True)
        far = self.step("far", (f"IF(ISNUMBER({x}),({x}<{a})+({x}>{b}),0)" for x, a, b in ends))
        gaps += f"+{len(self.markers)}-COUNT({given})"
        check = (
            f'IF(SUM({far})>0,"far from the study: check units",'
            f'IF({gaps}>0,({gaps})&" missing or not understood","ok"))'
        )
        shown = [f'IF({lacking},"",{formula})' for formula in self._verdicts(outputs)]
        shown.append(f'IF({lacking},"needs the whole profile: see above",{check})')
        empty = f"COUNT({given})=0"
        if self.panel.preparation.recipe.missing == "low" and self.panel.preparation.depth:
            empty = f"AND({empty},{lacking})"  # a profile without the markers tells something
        return [f'IF({empty},"",{formula})' for formula in shown]

    def _depth(self, facts: Span) -> tuple[str, str]:
        """The sample's, and the condition under which it is not known."""
        depth = self.panel.preparation.depth
        if not isinstance(depth, MedianRatio):
            total = facts[-1] if depth else "1"
            return f"(MAX(N({total}),1)/1000000)", f"N({total})<=0" if depth else "FALSE"
        n = len(depth.columns)
        column = 2 + self.row - FIRST_ROW
        own, usual = (f"Profile!{xl_range_abs(1, c, n, c)}" for c in (column, 1))
        level = f"MEDIAN(IF(ISNUMBER({own}),{own}-{usual}))"
        if not depth.logged:
            level = f"2^MEDIAN(IF(ISNUMBER({own}),IF({own}>0,LN({own})/LN(2)-{usual})))"
        lacking = f"COUNT({own})<{max(MIN_REFERENCE * n / 2, 1)}"
        return self.step("depth", [f"IF({lacking},1,{level})"])[0], lacking

    def _prepared(self, given: Span, depth: str) -> Iterator[str]:
        for j, cell in enumerate(given.cells):
            x = cell
            gap = '""'
            for step in self.panel.preparation.steps:
                learned = {name: self.constant(name, v)[j] for name, v in vars(step).items()}
                if isinstance(step, LowFill):
                    gap = learned["fill"]
                    continue
                x = _STEPS[type(step)].format(x=x, depth=depth, **learned)
                if any(isinstance(each, ZeroFill) for each in self.panel.preparation.steps):
                    gap = _STEPS[type(step)].format(x=0, depth=depth, **learned)
            yield f"IF(ISNUMBER({cell}),{x},{gap})"

    def _scaled(self, cells: Span, name: str, mean: np.ndarray, scale: np.ndarray) -> list[str]:
        means = self.constant(f"{name} mean", mean)
        scales = self.constant(f"{name} scale", scale)
        parts = zip(cells.cells, means.cells, scales.cells, strict=True)
        return [f"IF(ISNUMBER({x}),({x}-{m})/{s},0)" for x, m, s in parts]

    def _covariates(self, facts: Span) -> tuple[Span, str]:
        """As numbers, and how many of them are gaps."""
        formulas = list[str]()
        firsts = list[int]()
        for (name, levels), cell in zip(self.levels.items(), facts.cells, strict=False):
            firsts.append(len(formulas))
            if not levels:
                formulas.append(f'IF(ISNUMBER({cell}),{cell},"")')
                continue
            known = self.constant(f"categories of {name}", levels)
            text = f"LOWER(TRIM({cell}))"
            matches = [f"LOWER({level})={text}" for level in known.cells]
            formulas += [f'IF(OR({",".join(matches)}),1*({match}),"")' for match in matches]
        cells = self.step("covariates", formulas)
        return cells, f"{len(firsts)}-COUNT({','.join(cells[first] for first in firsts)})"

    def _outputs(self, prepared: Span, facts: Span) -> tuple[Span, str]:
        network = self.panel.model
        baseline = self.panel.baseline
        scaling = self.panel.preparation.scaling
        z = self._scaled(prepared, "marker", **vars(scaling))
        offsets = [""] * len(network.V)
        gaps = "0"
        if baseline:
            cells, gaps = self._covariates(facts)
            c = self.step("scaled", self._scaled(cells, "covariate", baseline.mean, baseline.scale))
            spread = self.constant("spread left", baseline.spread)
            for j, slopes in enumerate(baseline.slopes.T):
                part = self.constant(f"covariates in marker {j + 1}", slopes)
                z[j] = f"({z[j]}-SUMPRODUCT({c},{part}))/{spread[j]}"
            start = self.constant("covariates' bias", baseline.weights[:, 0])
            for k, weights in enumerate(baseline.weights[:, 1:]):
                part = self.constant(f"covariates in output {k + 1}", weights)
                offsets[k] = f"+{start[k]}+SUMPRODUCT({c},{part})"
        inputs = self.step("inputs", (f"2*TANH({x}/2)" if network.softens else x for x in z))
        W = np.zeros((len(network.b), len(z)))
        W[:, network.features] = network.W * network.alpha.astype(float) ** 2
        hidden = self._layer("hidden", inputs, W, network.b, network.activation, [""] * len(W))
        last = self._layer(
            "output", hidden, *network.last_layer(), network.output_activation, offsets
        )
        return last, gaps

    def _layer(
        self,
        name: str,
        inputs: Span,
        W: np.ndarray,
        b: np.ndarray,
        activation: str,
        more: list[str],
    ) -> Span:
        bias = self.constant(f"{name} bias", b)
        rows = range(len(W))
        weights = [self.constant(f"{name} {k + 1} weights", W[k]) for k in rows]
        sums = (f"SUMPRODUCT({inputs},{weights[k]})+{bias[k]}{more[k]}" for k in rows)
        return self.step(name, map(_ACTIVATIONS[activation].format, sums))

    def _verdicts(self, outputs: Span) -> list[str]:
        outcome = self.study.design.outcome
        classes = self.study.classes
        test = self.study.diagnosis
        if not classes:
            return ["10^" * (isinstance(outcome, Values) and outcome.logged) + outputs[0]]
        names = self.constant("class", classes)
        power = self.constant("power", [self.panel.power or 1])
        raised = (f"(({o}+1E-9)/(MAX({outputs})+1E-9))^{power[0]}" for o in outputs.cells)
        odds = self.step("odds", raised)
        chances = [f"{each}/SUM({odds})" for each in odds.cells]
        call = f"INDEX({names},1,MATCH(MAX({odds}),{odds},0))"
        if test and test.threshold is not None:
            k = classes.index(test.positive)
            cut = self.constant("threshold", [test.threshold])
            call = f"IF({chances[k]}>{cut[0]},{names[k]},{names[1 - k]})"
        return [call, *chances]

    def _profile(self, depth: MedianRatio) -> None:
        sheet = self.book.add_worksheet("Profile")
        samples = [f"row {FIRST_ROW + 1 + i}" for i in range(self.n_samples)]
        sheet.write_row(0, 0, ["feature", "the study's level", *samples])
        for row, (feature, level) in enumerate(zip(depth.columns, depth.profile, strict=True), 1):
            sheet.write_string(row, 0, self.study.source.features[feature])
            sheet.write_number(row, 1, float(level))
        sheet.set_column(0, 1, 22)

    def _instructions(self) -> Iterator[str]:
        recipe = self.panel.preparation.recipe
        depth = self.panel.preparation.depth
        yield f"The panel of {self.study.source.name}. For research: it is no approved test."
        yield self.study.sentence
        units = "raw counts" if recipe.kind == "counts" else "values in the study's units, as read"
        gap = "not detected" if recipe.missing == "low" else "the study's mean"
        yield f"Paste one sample a row into the shaded cells: {units}. A gap counts as {gap}."
        if isinstance(depth, MedianRatio):
            yield (
                "Samples are normalised by their whole profile: in the worksheet Profile, also "
                "paste each sample's values of the features listed there, under its row's number."
            )
        elif depth:
            yield f"Under '{TOTAL}', give the sum of its counts over all the study's genes."
        yield answers_note(self.study)
