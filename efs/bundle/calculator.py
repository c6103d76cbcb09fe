"""The model as a spreadsheet with live formulas. It follows a prediction step by step."""

import io
from collections.abc import Iterator
from itertools import chain, takewhile

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from efs.bundle.workbook import FIRST_ROW, Sheets, Span
from efs.data.facts.column import ALLELES
from efs.data.facts.units import DATE
from efs.data.preparation.depth import LibrarySize, MedianRatio, ReferenceGenes
from efs.data.preparation.scaling import Scaling
from efs.data.preparation.step import Step, if_number
from efs.outcomes import Values
from efs.report.wording import answers_note
from efs.study.external.alignment import LONE, NO_CHANGE
from efs.study.external.level import Level
from efs.study.external.prediction import BORDERLINE
from efs.study.external.predictor import Predictor
from efs.study.external.preparing import (
    LEAST_REFERENCE,
    LITTLE_MATERIAL,
    MIN_REFERENCE,
    MOST_MISSING,
    NO_REFERENCE,
    NO_VALUES,
)
from efs.study.external.ranges import OFF_SCALE, TOO_MANY_FAR
from efs.study.scoring.risk import Risk
from efs.wording import quoted, sentences

LARGEST_PANEL = 2000
TOTAL = "total counts"
IN_RANGE = "in range; batch not checked"
OTHER_LEVEL = "the overall level is unlike the study's"
_NEEDS_PROFILE = "no call: needs the whole profile, as said above"
_ACTIVATIONS = {"tanh": "TANH({})", "logistic": "(1+TANH(({})/2))/2", "linear": "{}"}
# How the cells begin that the reader takes to lie beyond an assay's range.
_TOO_LITTLE = [
    "<",
    "≤",
    "oor<",
    "oor <",
    "nd",
    "n.d",
    "n/d",
    "n. d",
    "n d",
    "nf",
    "n.f",
    "n/f",
    "nq",
    "n.q",
    "n/q",
    "lod",
    "loq",
    "llo",
    "below",
    "bdl",
    "bld",
    "blq",
    "bql",
    "filtered",
    "not det",
    "undet",
    "no ct",
    "no cq",
    "no amp",
]
_TOO_MUCH = [">", "≥", "oor>", "oor >", "ulo", "above", "ald", "alq", "aql", "saturated"]
# A number, or the bound of a cell such as "<2.5"; anything else is a gap.
_READ = (
    'IF(ISNUMBER({0}),{0},IF(OR(LEFT({0},1)="<",LEFT({0},1)=">",LEFT({0},1)="≤",LEFT({0},1)="≥"),'
    'IFERROR(VALUE(SUBSTITUTE(MID({0},2,99),"=","")),""),""))'
)


def calculator(predictor: Predictor) -> bytes:
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(buffer := io.BytesIO(), options) as book:
        _Calculator(Sheets(book), predictor).write()
    return buffer.getvalue()


class _Calculator:
    def __init__(self, sheets: Sheets, predictor: Predictor) -> None:
        self.sheets = sheets
        self.predictor = predictor
        self.model = predictor.model
        preparation = self.model.preparation
        self.parts = list(preparation.parts())
        self.levels = {name: known.levels for name, known in predictor.covariates.items()}
        self.others = [level for level in predictor.levels if not level.is_normalised]
        self.answers = ["predicted", *(f"P({name})" for name in predictor.classes)]
        self.answers += ["risk", "check"] if predictor.risk else ["check"]
        # The columns that the user fills in, by what they are.
        self.inputs = {
            "sample": ["sample"],
            "subject": ["subject"] if predictor.is_of_differences else [],
            "visit": ["visit"] if predictor.source.options.baseline else [],
            "site": ["site"] if preparation.sites else [],
            "covariates": list(self.levels),
            "totals": [
                ":".join([*predictor.source.tables_of(preparation.columns[at]), TOTAL])
                for block, at in self.parts
                if isinstance(block.depth, LibrarySize)
            ],
            "markers": predictor.names_to_give[: predictor.size],
            "references": predictor.names_to_give[predictor.size :],
        }
        self.headings = [*self.answers, *chain(*self.inputs.values())]
        self.n_samples = int(np.clip(5000 // predictor.size, 5, 100))

    def _given(self, kind: str) -> Span:
        """Find the cells that the user fills in for the current sample."""
        before = takewhile(lambda other: other != kind, self.inputs)
        first = len(self.answers) + sum(len(self.inputs[other]) for other in before)
        return Span("Calculator", self.sheets.row, first, len(self.inputs[kind]))

    def write(self) -> None:
        sheets = self.sheets
        front = sheets.front
        bold = sheets.book.add_format({"bold": True})
        shaded = sheets.book.add_format({"bg_color": "#FDF5E5"})
        share = sheets.book.add_format({"num_format": "0.0%"})
        for row, text in enumerate(self._instructions()):
            front.write_string(row, 0, text, None if row else bold)
        headings = self.headings
        for column, name in enumerate(headings):
            front.write_string(FIRST_ROW - 1, column, name, bold)
            front.set_column(column, column, min(max(len(name) + 3, 12), 30))
        front.set_column(len(self.answers) - 1, len(self.answers) - 1, 30)
        source = self.predictor.source
        given = self.predictor.features_to_give
        for column, i in enumerate(given, len(headings) - len(given)):
            front.write_string(FIRST_ROW - 2, column, source.symbols[i])
        front.freeze_panes(FIRST_ROW, 0)
        features = self.predictor.source.features
        sheets.constant("marker", [features[i] for i in self.model.preparation.columns])
        self._write_profile()
        self._write_others()

        for row in range(FIRST_ROW, FIRST_ROW + self.n_samples):
            sheets.begin(row)
            for column, formula in enumerate(self._answers()):
                look = share if 0 < column < len(self.answers) - 1 else None
                front.write_formula(row, column, f"={formula}", look, "")
            for column in range(len(self.answers), len(headings)):
                front.write_blank(row, column, None, shaded)

    def _answers(self) -> list[str]:
        markers = self._given("markers")
        typed = [markers[place] for place in self.predictor.places_of_inputs]
        read = self._read(typed)
        prepared, refusals = self._prepared(read)
        size = self.predictor.size
        if not self.predictor.is_of_differences:
            prepared = self._beyond_the_range(typed, read, prepared)
        fills_gaps = all(block.recipe.missing == "low" for block, _ in self.parts)
        if fills_gaps and not self.predictor.knows_empty_samples:
            refusals[f"COUNT({read})=0"] = f"no call: {NO_VALUES}"
        refusals[f"COUNT({prepared})<{size / 2}"] = f"no call: {MOST_MISSING}"
        if self.predictor.is_of_differences:
            prepared = self._differences(prepared, refusals)
        far = self._far(prepared, refusals)
        outputs, gaps = self._outputs(self._without_site(prepared), self._given("covariates"))
        gaps += f"+{size}-COUNT({prepared})"
        verdicts, is_near = self._verdicts(outputs)
        check = f'IF({is_near},"{BORDERLINE}","{IN_RANGE}")'
        if self.predictor.check_of_all:
            check = f'"{self.predictor.check_of_all}"'
        check = (
            f'IF(SUM({far})>0,SUM({far})&" far from the study\'s range",'
            f'IF({gaps}>0,({gaps})&" missing or not understood",{check}))'
        )
        for level in self.others:
            check = f'IF({self._is_shifted(level)},"{OTHER_LEVEL}",{check})'
        for condition, reason in reversed(refusals.items()):
            check = f'IF({condition},"{reason}",{check})'
        refused = f"OR({','.join(refusals)})"
        shown = [*(f'IF({refused},"",{formula})' for formula in verdicts), check]
        empty = f"COUNTA({markers})=0"
        if self.predictor.knows_empty_samples:
            first = len(self.answers)
            everything = Span("Calculator", self.sheets.row, first, len(self.headings) - first)
            empty = f"COUNTA({everything})=0"
        return [f'IF({empty},"",{formula})' for formula in shown]

    def _read(self, given: list[str]) -> Span:
        formulas = [_READ.format(cell) for cell in given]
        for block, at in self.parts:
            for j in at if block.recipe.zero_is_missing else ():
                formulas[j] = f'IF({given[j]}=0,"",{formulas[j]})'
        return self.sheets.step("as read", formulas)

    def _beyond_the_range(self, typed: list[str], read: Span, prepared: Span) -> Span:
        """Put a cell such as "<LOD" or "Undetermined" at the end of the study's range."""
        sheets = self.sheets
        ranges = self.predictor.ranges
        is_rising = self.model.preparation.directions > 0
        little = sheets.constant("too little", np.where(is_rising, ranges.least, ranges.most))
        much = sheets.constant("too much", np.where(is_rising, ranges.most, ranges.least))
        under = sheets.constant("words for too little", _TOO_LITTLE)
        over = sheets.constant("words for too much", _TOO_MUCH)
        formulas = []
        for j, (cell, x) in enumerate(zip(typed, prepared.cells, strict=True)):
            is_low, is_high = (
                f"SUMPRODUCT(1*(LEFT(LOWER(TRIM({cell})),LEN({words}))={words}))>0"
                for words in (under, over)
            )
            low = if_number(x, x, f'IF({is_low},{little[j]},"")')
            formulas.append(f"IF(ISNUMBER({read[j]}),{x},IF({is_high},{much[j]},{low}))")
        return sheets.step("beyond the range", formulas, on_arrays=True)

    def _prepared(self, read: Span) -> tuple[Span, dict[str, str]]:
        """Prepare the markers' values, and list each condition for no call with its reason."""
        cells = list(read.cells)
        refusals = {}
        unused_totals = iter(self._given("totals").cells)
        given = [*self._given("markers").cells, *self._given("references").cells]
        cell_of = dict(zip(self.predictor.features_to_give, given, strict=True))
        for number, (block, at) in enumerate(self.parts, 1):
            depth = "1"
            # Beside other tables, one without any value is unknown.
            has = "TRUE()"
            if self.parts[1:]:
                own = self.sheets.step(f"table {number}", [cells[j] for j in at])
                has = f"COUNT({own})>0"
            if isinstance(block.depth, ReferenceGenes):
                genes = [_READ.format(cell_of[i]) for i in block.depth.columns]
                depth, gaps = self._reference_level(block.depth, genes, number)
                refusals[f"AND({has},COUNT({gaps})=0)"] = f"no call: {NO_REFERENCE}"
                more = f"{block.recipe.direction}*SUM({gaps})/MAX(COUNT({gaps}),1)"
                refusals[f"{more}<{LEAST_REFERENCE}"] = f"no call: {LITTLE_MATERIAL}"
            elif isinstance(block.depth, MedianRatio):
                depth, unknown = self._median_ratio(block.depth)
                refusals[f"AND({has},{unknown})"] = _NEEDS_PROFILE
            elif block.depth:
                total = next(unused_totals)
                depth = f"(MAX(N({total}),1)/1000000)"
                refusals[f"AND({has},N({total})<=0)"] = _NEEDS_PROFILE
            for step in block.steps:
                after = self._apply(step, f"table {number}", [cells[j] for j in at], depth)
                for j, cell in zip(at, after.cells, strict=True):
                    cells[j] = cell
            for j in at if self.parts[1:] else ():
                cells[j] = f'IF({has},{cells[j]},"")'
        return self.sheets.step("prepared", cells), refusals

    def _reference_level(
        self, depth: MedianRatio, genes: list[str], table: int
    ) -> tuple[str, Span]:
        """Write the sample's reference level, and each gene's difference from its usual level."""
        usual = self.sheets.constant(f"table {table}: reference genes' levels", depth.profile)
        log = "{0}" if depth.logged else 'IF({0}>0,LOG({0},2),"")'
        read = self.sheets.step("references as read", genes).cells
        logs = self.sheets.step("references", (if_number(x, log.format(x)) for x in read))
        pairs = zip(logs.cells, usual.cells, strict=True)
        gaps = self.sheets.step("less the usual", (if_number(x, f"{x}-{u}") for x, u in pairs))
        level = f"SUM({gaps})/MAX(COUNT({gaps}),1)+AVERAGE({usual})"
        cell = self.sheets.step("depth", [level if depth.logged else f"2^({level})"])[0]
        return cell, gaps

    def _differences(self, prepared: Span, refusals: dict[str, str]) -> Span:
        """Subtract the subject's baseline, or its mean, among the rows that are filled in."""
        subject = self._given("subject")
        others = f'({subject.down(0, self.n_samples)}={subject[0]})*({subject[0]}<>"")'
        if baseline := self.predictor.source.options.baseline:
            name = self.sheets.constant("baseline", [baseline])[0]
            visit = self._given("visit")
            others += f'*({visit.down(0, self.n_samples)}&""={name})'
            lacking = f'OR(SUMPRODUCT({others})=0,{visit[0]}&""={name})'
            refusals[lacking] = f"no call: {NO_CHANGE}"
        else:
            refusals[f"SUMPRODUCT({others})<2"] = f"no call: {LONE}"
        formulas = []
        for j, x in enumerate(prepared.cells):
            column = prepared.down(j, self.n_samples)
            count = f"SUMPRODUCT({others}*ISNUMBER({column}))"
            mean = f"SUMPRODUCT({others},{column})/{count}"
            formulas.append(if_number(x, f'IF({count}>0,{x}-{mean},"")'))
        return self.sheets.step("within the subject", formulas)

    def _without_site(self, prepared: Span) -> list[str]:
        if not (sites := self.model.preparation.sites):
            return prepared.cells
        names = self.sheets.constant("site", sites.names)
        site = self._given("site")[0]
        formulas = []
        for j, x in enumerate(prepared.cells):
            offsets = self.sheets.constant(f"sites' offsets in marker {j + 1}", sites.offsets[:, j])
            formulas.append(if_number(x, f'{x}-SUMPRODUCT(1*({names}={site}&""),{offsets})'))
        return self.sheets.step("without the site", formulas).cells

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
        return [block.depth for block, _ in self.parts if type(block.depth) is MedianRatio]

    def _median_ratio(self, depth: MedianRatio) -> tuple[str, str]:
        """Write the sample's median ratio, and the condition under which it is not known."""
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

    def _far(self, prepared: Span, refusals: dict[str, str]) -> Span:
        ranges = self.predictor.ranges
        low = self.sheets.constant("lowest expected", ranges.low)
        high = self.sheets.constant("highest expected", ranges.high)
        mean = self.sheets.constant("usual", ranges.mean)
        scale = self.sheets.constant("usual spread", ranges.scale)
        cells = list(enumerate(prepared.cells))
        far = self.sheets.step(
            "far", (if_number(x, f"({x}<{low[j]})+({x}>{high[j]})", "0") for j, x in cells)
        )
        distances = self.sheets.step(
            "distance", (if_number(x, f"ABS({x}-{mean[j]})/{scale[j]}") for j, x in cells)
        )
        as_a_whole = f"IF(COUNT({distances})>0,MEDIAN({distances}),0)>{ranges.typical!r}"
        off_scale = f"OR({as_a_whole},SUM({far})>{TOO_MANY_FAR}*COUNT({prepared}))"
        refusals[self.sheets.step("off the scale", [off_scale])[0]] = f"no call: {OFF_SCALE}"
        return far

    def _is_shifted(self, level: Level) -> str:
        """Write the condition under which the sample's other features lie too high or too low."""
        top = 1 + sum(len(each.features) for each in self.others[: self.others.index(level)])
        n = len(level.features)
        columns = 4 + self.sheets.row - FIRST_ROW, 1, 2, 3
        own, *cuts = (f"Others!{xl_range_abs(top, c, top + n - 1, c)}" for c in columns)
        quarters = "+".join(f"({own}>{cut})" for cut in cuts)
        mean = self.sheets.step("level", [f"SUMPRODUCT(ISNUMBER({own})*({quarters}))/{n}"])[0]
        (low, high), _ = level.ordinary(np.ones(n, bool))
        return f"AND(COUNT({own})>{n / 2},OR({mean}<{low},{mean}>{high}))"

    def _covariates(self, facts: Span) -> tuple[Span, str]:
        """Turn the covariates into numbers, and count those that are missing."""
        formulas: list[str] = []
        firsts = []
        for (name, levels), cell in zip(self.levels.items(), facts.cells, strict=True):
            firsts.append(len(formulas))
            if self.predictor.source.units.get(name) == DATE:
                seen = self.predictor.covariates[name]
                period = self.sheets.constant(f"period of {name}", [seen.least, seen.most])
                is_within = "AND(ISNUMBER({0}),{0}>={1},{0}<={2})".format(cell, *period.cells)
                formulas.append(f'IF({is_within},{cell},"")')
                continue
            if not levels:
                formulas.append(_READ.format(cell))
                continue
            known = self.sheets.constant(f"categories of {name}", levels)
            same = (
                "EXACT({},TRIM({}))"
                if any(map(ALLELES.fullmatch, levels))
                else "LOWER({})=LOWER(TRIM({}))"
            )
            tests = (f"1*({same.format(level, cell)})" for level in known.cells)
            matches = self.sheets.step(f"category of {name}", tests)
            formulas += [f'IF(SUM({matches})>0,{match},"")' for match in matches.cells]
        cells = self.sheets.step("covariates", formulas)
        return cells, f"{len(firsts)}-COUNT({','.join(cells[first] for first in firsts)})"

    def _outputs(self, prepared: list[str], facts: Span) -> tuple[Span, str]:
        sheets = self.sheets
        network = self.model.network
        z = self._apply(self.model.preparation.scaling, "markers", prepared).cells
        offsets = [""] * len(network.V)
        gaps = "0"
        if covariate_model := self.model.covariate_model:
            cells, gaps = self._covariates(facts)
            c = self._apply(
                Scaling(covariate_model.mean, covariate_model.scale), "covariates", cells.cells
            )
            spread = sheets.constant("spread left", covariate_model.spread)
            for j, slopes in enumerate(covariate_model.slopes.T):
                part = sheets.constant(f"covariates in marker {j + 1}", slopes)
                z[j] = f"({z[j]}-SUMPRODUCT({c},{part}))/{spread[j]}"
            start = sheets.constant("covariates' bias", covariate_model.weights[:, 0])
            for k, weights in enumerate(covariate_model.weights[:, 1:]):
                part = sheets.constant(f"covariates in output {k + 1}", weights)
                offsets[k] = f"+{start[k]}+SUMPRODUCT({c},{part})"

        inputs = sheets.step("inputs", (f"2*TANH({x}/2)" if network.softens else x for x in z))
        W = np.zeros((len(network.b), len(z)))
        W[:, network.features] = network.W * network.alpha.astype(float) ** 2
        hidden = self._layer("hidden", inputs, W, network.b, network.activation, [""] * len(W))
        if network.bound is not None:
            bound = sheets.constant("bound", [network.bound])[0]
            bounded = (f"MAX(-{bound},MIN({bound},{x}))" for x in hidden.cells)
            hidden = sheets.step("bounded", bounded)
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

    def _risk(self, risk: Risk, score: str) -> str:
        sheets = self.sheets
        fitted = sheets.constant("baseline hazard and slope", [risk.hazard, risk.slope])
        if not (other := risk.competing):
            return f"1-EXP(-{fitted[0]}*EXP({fitted[1]}*{score}))"
        log = f"{sheets.constant('competing slope', [other.slope])[0]}*{score}"
        if other.weights:
            cells, _ = self._covariates(self._given("covariates"))
            means = sheets.constant("competing means", other.means)
            centred = (
                if_number(x, f"{x}-{mean}", "0")
                for x, mean in zip(cells.cells, means.cells, strict=True)
            )
            weights = sheets.constant("competing weights", other.weights)
            log += f"+SUMPRODUCT({sheets.step('centred covariates', centred)},{weights})"
        ratios = sheets.step("hazard ratios", [f"EXP({fitted[1]}*{score})", f"EXP({log})"])
        terms = []
        before = "0"
        for number, period in enumerate(other.periods, 1):
            hazards = sheets.constant(f"both hazards in period {number}", period)
            either = sheets.step(f"period {number}", [f"SUMPRODUCT({hazards},{ratios})+1E-99"])[0]
            terms.append(f"{hazards[0]}*{ratios[0]}/{either}*EXP(-({before}))*(1-EXP(-{either}))")
            before += f"+{either}"
        return "+".join(terms)

    def _verdicts(self, outputs: Span) -> tuple[list[str], str]:
        """Write the answers, and the condition under which a call is borderline."""
        outcome = self.predictor.outcome
        classes = self.predictor.classes
        if risk := self.predictor.risk:
            return [outputs[0], self._risk(risk, outputs[0])], "FALSE()"
        if not classes:
            is_logged = isinstance(outcome, Values) and outcome.logged
            return [f"10^{outputs[0]}" if is_logged else outputs[0]], "FALSE()"
        sheets = self.sheets
        names = sheets.constant("class", classes)
        sharpness = sheets.constant("inverse temperature", [self.model.inverse_temperature or 1])
        raised = (f"(({o}+1E-9)/(MAX({outputs})+1E-9))^{sharpness[0]}" for o in outputs.cells)
        odds = sheets.step("odds", raised)
        call = f"INDEX({names},1,MATCH(MAX({odds}),{odds},0))"
        near = sheets.constant("odds that are borderline", [np.exp(self.predictor.margin)])[0]
        is_near = f"MAX({odds})<LARGE({odds},2)*{near}"
        if (test := self.predictor.diagnosis) and test.threshold is not None:
            k = classes.index(test.positive)
            cut = sheets.constant("threshold", [test.threshold])
            call = f"IF({odds[k]}/SUM({odds})>{cut[0]},{names[k]},{names[1 - k]})"
            sides = f"{odds[k]}*(1-{cut[0]}),{odds[1 - k]}*{cut[0]}"
            is_near = f"MAX({sides})<MIN({sides})*{near}"
        common = sheets.constant("prevalence", self.predictor.probabilities(np.ones(len(classes))))
        total = f"SUMPRODUCT({odds},{common})"
        return [call, *(f"{odds[k]}*{common[k]}/{total}" for k in range(len(classes)))], is_near

    def _write_profile(self) -> None:
        rows = [each for d in self._profiles() for each in zip(d.columns, d.profile, strict=True)]
        self._write_features("Profile", ["the study's level"], rows)

    def _write_others(self) -> None:
        tables = (zip(each.features, *each.quartiles, strict=True) for each in self.others)
        headings = ["lower quartile", "median", "upper quartile"]
        self._write_features("Others", headings, [*chain(*tables)])

    def _write_features(self, title: str, headings: list[str], rows: list[tuple]) -> None:
        """Write a worksheet of features with their numbers, and a column for each sample."""
        if not rows:
            return
        sheet = self.sheets.book.add_worksheet(title)
        samples = [f"row {FIRST_ROW + 1 + i}" for i in range(self.n_samples)]
        sheet.write_row(0, 0, ["feature", *headings, *samples])
        for row, (feature, *numbers) in enumerate(rows, 1):
            sheet.write_string(row, 0, self.predictor.source.features[feature])
            sheet.write_row(row, 1, [*map(float, numbers)])
        sheet.set_column(0, len(headings), 22)

    def _instructions(self) -> Iterator[str]:
        recipes = [block.recipe for block, _ in self.parts]
        yield f"The panel of {self.predictor.source.name}. For research: it is no approved test."
        yield sentences(self.predictor.verdict, *self.predictor.shortfalls)
        are_counts = all(
            recipe.kind == "counts" or recipe.normalise == "total" for recipe in recipes
        )
        units = "raw counts" if are_counts else "values in the study's units, as read"
        if any(recipe.ct for recipe in recipes):
            units = "Ct values, as read"
        gaps = {"not detected" if r.missing == "low" else "the study's mean" for r in recipes}
        blank = "A blank or 0" if any(r.zero_is_missing for r in recipes) else "A blank"
        yield (
            f"Paste one sample a row, with its name, into the shaded cells: {units}. {blank} "
            f"counts as {' or '.join(sorted(gaps))}. Only the {self.n_samples} shaded rows, "
            f"{FIRST_ROW + 1} to {FIRST_ROW + self.n_samples}, and the columns up to "
            f"{xl_col_to_name(len(self.headings) - 1)} are read."
        )
        yield sentences(
            "No answer here is marked ok: each sample is checked alone, and a shifted batch can "
            "pass for an outcome. Predict checks whole batches.",
            self.others
            and "To check a sample's overall level too, paste its values of the features in the "
            "worksheet Others, under its row's number.",
            self._profiles()
            and "Samples are normalised by their whole profile: in the worksheet Profile, also "
            "paste each sample's values of the features listed there, under its row's number.",
            self.inputs["totals"]
            and f"Under '{TOTAL}', give the sum of its counts over all the study's features.",
            self.inputs["subject"]
            and "Give each of a subject's samples a row, and name the subject.",
            self.inputs["visit"]
            and f"The visit {quoted(str(self.predictor.source.options.baseline))} is the baseline.",
            self.inputs["site"] and "Leave the site blank, unless it is one of the study's own.",
        )
        bridge = self.predictor.bridge
        yield sentences(answers_note(self.predictor), bridge and bridge.adjustments[-1])
