"""One journey: read, study, save, open, predict, bridge, validate, calculator and report."""

import json
import re
import shutil
import traceback
from contextlib import chdir
from dataclasses import replace
from typing import Any

import efs
from benchmarks.journeys.calculator import calculated
from benchmarks.journeys.claims import Ledger, Rate
from benchmarks.journeys.judges import calls, files, reading
from benchmarks.journeys.judges.fresh import judge_fresh, judge_new_site
from benchmarks.journeys.judges.panel import judge_equation, judge_panel
from benchmarks.journeys.judges.pathways import judge_pathways
from benchmarks.journeys.judges.report import judge_report
from benchmarks.journeys.judges.signatures import judge_signature
from benchmarks.journeys.judges.study import judge_study
from benchmarks.journeys.judges.table1 import judge_table1
from benchmarks.journeys.judges.validation import Validated, judge_validation
from benchmarks.journeys.lab.cohorts import Cohort, Lab
from benchmarks.journeys.outputs import Outputs
from benchmarks.journeys.user import NOT_FOR_READING, Options, Reply, User

# A second study, or the slower rivals, would each double a journey's time.
RERUN_EVERY = 5
ALL_RIVALS_EVERY = 4
SIGNATURE_EVERY = 3
OTHER_PREVALENCE = 0.25


def travel(lab: Lab) -> Ledger:
    """Go as far as the product allows, and return every claim that was met on the way."""
    ledger = Ledger()
    try:
        _Journey(lab, ledger).run()
    except Exception:
        ledger.check("nothing raises", False, traceback.format_exc())
    return ledger


class _Journey:
    def __init__(self, lab: Lab, ledger: Ledger) -> None:
        self.lab = lab
        self.choices = lab.choices
        self.ledger = ledger
        self.user = User(lab, ledger)
        self.folder = lab.folder

    def run(self) -> None:
        cohort = self.lab.study(mended=True)
        if not (options := self._read(cohort)).succeeded:
            return
        if not (seen := self._study(cohort, options.options)):
            return
        self.ledger.verdict = seen.summary["verdict"]
        judge_study(seen, self.ledger)
        judge_panel(seen, self.ledger)
        judge_table1(seen, self.ledger)
        judge_signature(seen, self.ledger)
        judge_pathways(seen, self.ledger)
        judge_report(seen, self.ledger)
        self._reopen(seen)
        files.judge_model_file(self.folder / "model.zip", seen, self.ledger)
        if self.choices.design == "visits" or self.lab.seed % RERUN_EVERY == 1:
            self._subset(seen)
        self._fresh_samples(seen)
        self._raised_samples(seen)
        if self.choices.cohort in ("platform", "reversed"):
            seen = self._bridge(seen)
        if seen:
            self._new_cohort(seen, self.lab.new_cohort(seen.panel))

    def _accepted(self, reply: Reply, what: str) -> bool:
        return self.ledger.check(f"sound {what} are not refused", reply.succeeded, reply.err)

    def _read(self, cohort: Cohort) -> Reply:
        options = self.user.intentions(cohort)
        reply = self.user.persist(["inspect", "--json"], cohort, options)
        if self._accepted(reply, "files"):
            dataset = self.user.read(cohort, reply.options)
            reading.judge_dataset(dataset, cohort, self.ledger)
            reading.judge_inspection(reply, dataset, cohort, self.ledger)
            if lost := [name for name in cohort.values if name not in dataset.features]:
                reply = self.user.command(["inspect"], cohort, reply.options | {"restore": lost})
                restored = self.user.read(cohort, reply.options).features
                self.ledger.equal(
                    "a lost measurement can be restored", {*lost} - {*restored}, set()
                )
        if self.choices.trap == "short row":
            damaged = self.lab.study()
            found = self.user.command(["inspect", "--json"], damaged, reply.options)
            reading.judge_short_row(found, damaged, self.ledger)
        return reply

    def _settings(self) -> dict[str, Any]:
        case = self.lab.spelling.class_codes.get("case")
        return {
            "default": {},
            "pins": {"pinned": [self.lab.name_of(self.lab.population.followers[-1])]},
            "size": {"size": 24 if self.choices.truth == "many" else 12},
            "threshold": {"specificity": 0.9, "positive": case},
            "prevalence": {"prevalence": 0.1, "positive": case},
            "linear": {"model": "linear"},
        }[self.choices.setting]

    def _study(self, cohort: Cohort, options: Options) -> Outputs | None:
        settings = self._settings()
        if self.lab.seed % ALL_RIVALS_EVERY:
            settings["methods"] = ["fisher"]
        (self.folder / "settings.json").write_text(json.dumps(settings))
        path = self.folder / "study.zip"
        words = ["run", "--json", "--settings", self.folder / "settings.json"]
        words += ["--out", path, "--model-out", self.folder / "model.zip"]
        if self.lab.seed % SIGNATURE_EVERY == 1:
            settings["signatures"] = [self.lab.signature()]
            words += ["--signature", self.folder / "published.csv"]
        reply = self.user.persist(words, cohort, options)
        if not self._accepted(reply, "studies"):
            return None
        return Outputs(self.lab, cohort, reply.options, settings, json.loads(reply.out), path)

    def _reopen(self, seen: Outputs) -> None:
        def as_json(study: Any) -> dict[str, Any]:
            return json.loads(json.dumps(study.summary()))

        opened = as_json(seen.opened)
        self.ledger.equal("an opened study says what it said", opened, seen.summary)
        if self.lab.seed % (2 * RERUN_EVERY) == 0:
            self._rerun(seen)
        elif self.lab.seed % RERUN_EVERY == 0:
            again = efs.run_study(self.user.read(seen.cohort, seen.options), seen.settings)
            self.ledger.equal("the library gives the command's study", as_json(again), seen.summary)

    def _subset(self, seen: Outputs) -> None:
        """Ask about some samples, and again with files that hold no others."""
        facts = seen.cohort.facts
        if "visit" in facts:
            first = facts["visit"].iloc[0]
            kept = facts.index[facts["visit"] == first]
            asked = {"only": [f"{seen.cohort.spelling.heading('visit')}={first}"]}
        else:
            kept, asked = facts.index[12:], {"drop": [*facts.index[:12]]}
        subset = self.user.read(seen.cohort, seen.options | asked)
        true = kept.intersection(seen.analysed.index)
        self.ledger.equal(
            "a subset has the samples that were asked for", {*subset.samples}, {*true}
        )
        if "visit" not in facts:  # a file of one visit has no column of subjects to find
            alone = self.user.read(self.lab.keeping(seen.cohort, kept), seen.options)
            one, other = (efs.run_study(d, repeats=1, methods=[]) for d in (subset, alone))
            self.ledger.equal(
                "a subset gives the study that its own file gives",
                *((each.panel_names, each.evaluation.estimate) for each in (one, other)),
            )

    def _rerun(self, seen: Outputs) -> None:
        """Do as README.txt says, with the zip's settings.json beside the original data."""
        folder = seen.cohort.files.tables["assay"].parent
        (folder / "settings.json").write_bytes(seen.member("settings.json"))
        words = re.search(r"efs (run .*)", seen.member("README.txt").decode())[1].split()
        with chdir(folder):
            reply = self.user.run([*words, "--json"], {})
        if self._accepted(reply, "reruns"):
            self.ledger.equal(
                "settings.json gives the study again", json.loads(reply.out), seen.summary
            )

    def _fresh_samples(self, seen: Outputs) -> None:
        if "new_site" in seen.summary:
            elsewhere = self.lab.fresh(new_site=True)
            reply = self.user.persist(["predict", seen.path], elsewhere, {})
            if self._accepted(reply, "samples"):
                judge_new_site(reply.table, elsewhere, seen, self.ledger)
        fresh = self.lab.fresh()
        reply = self.user.persist(["predict", seen.path], fresh, {})
        if self._accepted(reply, "samples"):
            has_offsets = "got its offset" in reply.err
            name = "a site with the study's proper name gets its offset"
            self.ledger.equal(name, has_offsets, self.choices.design == "sites")
            judge_fresh(reply.table, fresh, seen, self.ledger)
            judge_equation(reply.table, fresh, seen, self.ledger)
            calls.judge_printed_score(reply, fresh, seen, self.ledger)
            is_warned = "do not rely" in reply.err or "no better than" in reply.err
            self.ledger.equal(
                "predict warns if there is no signal", is_warned, not seen.summary["signal"]
            )

    def _raised_samples(self, seen: Outputs) -> None:
        """Only where nothing divides a sample's level out can that level pass for an outcome."""
        choices = self.choices
        is_plain = choices.assay == "logged" and choices.tables == "one" and choices.trap == "none"
        if not is_plain or choices.design == "visits" or seen.read["normalise"] != "none":
            return
        raised = self.lab.raised()
        for route, path in ("a study", seen.path), ("a model file", self.folder / "model.zip"):
            reply = self.user.persist(["predict", path], raised, {})
            if self._accepted(reply, "samples"):
                calls.judge_raised(route, reply.table, self.ledger)

    def _bridge(self, seen: Outputs) -> Outputs | None:
        path = self.folder / "bridged.zip"
        bridging = self.lab.bridging_set(seen.panel)
        reply = self.user.persist(["bridge", seen.path, "--out", path], bridging, {})
        if not any(name in bridging.values for name in seen.panel):  # PGK1 is only in qPCR tables
            self.ledger.check("a bridge without a marker is refused", "lacks" in reply.err)
            return None
        if not self._accepted(reply, "bridging sets"):
            return None
        said = "".join(re.findall(r"values of (.*) run the other way", reply.out))
        opposed = tuple(name for name in seen.panel if f"'{name}'" in said)
        # With no reference gene on the bench, loading does turn a weak marker round.
        if self.choices.trap != "loading":
            self.ledger.count(Rate("a bridge calls a marker reversed", "at most"), said, 0.05)
            name = "a bridge keeps the markers of a panel with a signal"
            self.ledger.check(name, not (said and seen.summary["signal"]), reply.out)
        return replace(seen, path=path, opposed=opposed)

    def _new_cohort(self, seen: Outputs, cohort: Cohort) -> None:
        if self.choices.cohort == "measured again":
            reply = self.user.persist(["validate", seen.path], cohort, {"rescale": True})
            if seen.summary["signal"]:
                has_markers = any(name in cohort.values for name in seen.panel)
                cause = "trained on" if has_markers else "lacks"
                is_refused = not reply.succeeded and cause in reply.err
                # Those that had no outcome in the study were not trained on.
                unseen = len(cohort.facts.index.difference(seen.analysed.index))
                holds = is_refused or reply.out.startswith(f"In {unseen} samples ")
                name = "the study's own samples are no validation"
                self.ledger.check(name, holds, reply.out + reply.err)
            return
        is_at_home = "site" in cohort.facts and self.choices.cohort in ("same", "mix", "one sample")
        options = {"same_sites": True} if is_at_home else {}
        reply = self.user.persist(["predict", seen.path], cohort, options)
        if not self._accepted(reply, "samples"):
            return
        calls.judge_ok(reply.table, cohort, seen, self.ledger)
        if "shows nothing in the outcomes" in reply.err:
            name = "no call is ok across a bridge that showed nothing"
            self.ledger.check(name, not reply.table["check"].eq("ok").any())
        if self.choices.cohort == "scale" and "--rescale" in reply.err:
            reply = self.user.persist(
                ["predict", seen.path], cohort, reply.options | {"rescale": True}
            )
            if not self._accepted(reply, "rescalings"):
                return
            calls.judge_ok(reply.table, cohort, seen, self.ledger)
        self._other_routes(seen, cohort, reply)
        if len(cohort.facts) > 100:
            self._validate(seen, cohort, reply)

    def _other_routes(self, seen: Outputs, cohort: Cohort, reply: Reply) -> None:
        table = reply.table
        self._through_the_library(seen, cohort, reply)
        if reply.options.get("rescale") or reply.options.get("drop_absent"):
            return
        alone = self.lab.alone(cohort, table.index[-1])
        found = self.user.persist(["predict", seen.path], alone, reply.options)
        if self._accepted(found, "single samples"):
            calls.judge_same("a sample alone", found.table, table, self.ledger)
        if "test" in seen.summary:
            options = found.options | {"prevalence": OTHER_PREVALENCE}
            found = self.user.command(["predict", seen.path], alone, options)
            if self._accepted(found, "prevalences"):
                calls.judge_prevalence(found.table, table, OTHER_PREVALENCE, seen, self.ledger)
        if self.choices.cohort == "same" and self.choices.assay == "logged" and seen.panel[2:]:
            alone = self.lab.alone(cohort, table.index[-1], lacking=seen.panel[1:])
            found = self.user.persist(["predict", seen.path], alone, reply.options)
            if self._accepted(found, "single samples"):
                calls.judge_lacking(found.table, self.ledger)
        if seen.path.name == "study.zip":
            found = self.user.command(["predict", self.folder / "model.zip"], cohort, reply.options)
            if self._accepted(found, "model files"):
                calls.judge_same("the model file", found.table, table, self.ledger)
        if (workbook := seen.member("calculator.xlsx")) and shutil.which("ssconvert"):
            typed = calculated(workbook, cohort, "site" in cohort.facts, self.folder)
            failed = cohort.values.loc[typed.index, cohort.values.columns[0]].isna()
            calls.judge_calculator(typed, failed, table, self.ledger)
            files.judge_template(seen, self.ledger)
        found = self.user.command(["predict", seen.path, "--explain"], cohort, reply.options)
        if self._accepted(found, "explanations"):
            calls.judge_reasons(found.table, cohort, seen, self.ledger)

    def _through_the_library(self, seen: Outputs, cohort: Cohort, reply: Reply) -> None:
        if len(cohort.facts) < 100:  # `read_dataset` reads these as it would a study
            return
        choices = {key: True for key in NOT_FOR_READING if reply.options.get(key)}
        dataset = self.user.read_persistently(cohort, reply.options)
        table = seen.opened.predict(dataset, **choices).table.set_index("sample")
        name = "the library answers for samples without an outcome"
        self.ledger.equal(name, len(table), len(cohort.facts))
        if len(table) == len(cohort.facts) or not choices.get("rescale"):
            calls.judge_same("the library", table.replace("", None), reply.table, self.ledger)

    def _validate(self, seen: Outputs, cohort: Cohort, predicted: Reply) -> None:
        path = self.folder / "validated.zip"
        path.touch(0o600)
        mode = path.stat().st_mode
        words = ["validate", seen.path, "--json", "--out", path]
        reply = self.user.persist(words, cohort, predicted.options)
        if not self._accepted(reply, "cohorts"):
            return
        self.ledger.equal("a file that is saved over keeps its mode", path.stat().st_mode, mode)
        over = self.user.command(["run", "--out", path], seen.cohort, seen.options)
        self.ledger.check("a new study does not replace a validated one", not over.succeeded)
        again = self.user.command(["predict", path], cohort, reply.options)
        if not self._accepted(again, "samples"):
            return
        if reply.options.get("rescale") == predicted.options.get("rescale"):
            calls.judge_same("a validated study", again.table, predicted.table, self.ledger)
        found = json.loads(reply.out)
        if "test" in seen.summary:
            later = efs.load_study(path).with_diagnosis(prevalence=0.02).validations[0].summary()
            name = "a saved validation does not change with a later prevalence"
            self.ledger.equal(name, later["calibration"], found["calibration"])
        validated = Validated.of(
            replace(seen, path=path), cohort, json.loads(reply.out), again.table
        )
        judge_validation(validated, self.ledger)
