"""The claims of many journeys, added up."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from benchmarks.journeys.claims import Ledger, Trial, is_broken
from benchmarks.journeys.expected import Expected, expectation
from benchmarks.journeys.lab.choices import Choices


@dataclass
class Tally:
    fixed: dict[str, str]  # the choices that all of these journeys share
    journeys: int = 0
    checked: int = 0
    false: list[str] = field(default_factory=list)
    expected: Counter[Expected] = field(default_factory=Counter)
    # By a rate's name and by any expectation that it fails: each trial, with its journey's seed.
    trials: dict[tuple[str, Expected | None], list[tuple[int, Trial]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def add(self, seed: int, ledger: Ledger) -> list[str]:
        """Count one journey, and return its false claims in words."""
        choices = Choices.of(seed, self.fixed)
        self.journeys += 1
        self.checked += len(ledger.claims)
        for trial in ledger.trials:
            name = trial.rate.name
            self.trials[name, expectation(name, choices)].append((seed, trial))
        texts = []
        for claim in {claim.name: claim for claim in ledger.claims if not claim.holds}.values():
            if known := expectation(claim.name, choices):
                self.expected[known] += 1
            else:
                detail = claim.detail.strip()[-1500:]
                texts.append(
                    f"FALSE: {claim.name}\n  {detail}\n  {choices}\n  {self._replay(seed)}"
                )
        self.false += texts
        return texts

    def judge_rates(self) -> list[str]:
        """Judge each rate over all the journeys so far, and return a line for each."""
        lines = []
        for (name, known), found in sorted(self.trials.items(), key=lambda item: item[0][0]):
            trials = [trial for _, trial in found]
            side = trials[0].rate.side
            promise = sum(trial.promise for trial in trials) / len(trials)
            hits = sum(trial.hit for trial in trials)
            line = f"{name}: {hits} of {len(trials)}, promised {side} {promise:.0%}"
            self.checked += 1
            if is_broken(trials) and known:
                self.expected[known] += 1
                line += " (expected to fail)"
            elif is_broken(trials):
                seeds = sorted({seed for seed, trial in found if trial.hit == (side == "at most")})
                line = f"FALSE: {line}\n  seeds {seeds[:30]}\n  {self._replay(seeds[0])}"
                self.false.append(line)
            lines.append(line)
        return lines

    def _replay(self, seed: int) -> str:
        fixed = "".join(f' --choose "{factor}={level}"' for factor, level in self.fixed.items())
        return f"python -m benchmarks.journeys --first-seed {seed} --count 1{fixed}"
