"""The claims of many journeys, added up."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from benchmarks.journeys.claims import Ledger, Trial, can_break, is_broken
from benchmarks.journeys.expected import EXPECTED, Expected, expectation
from benchmarks.journeys.lab.choices import BLOCK, Choices


@dataclass
class Tally:
    seeds: range
    fixed: dict[str, str]  # the choices that all of these journeys share
    checked: int = 0
    false: list[str] = field(default_factory=list)
    expected: Counter[Expected] = field(default_factory=Counter)
    # By a rate's name and by any expectation that it fails: each trial, with its journey's seed.
    trials: dict[tuple[str, Expected | None], list[tuple[int, Trial]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def add(self, seed: int, ledger: Ledger) -> list[str]:
        """Count one journey, and return its false claims in words.

        A lone journey also gives its choices, its verdict and its expected failures.
        """
        choices = Choices.of(seed, self.fixed)
        self.checked += len(ledger.claims)
        for trial in ledger.trials:
            name = trial.rate.name
            self.trials[name, expectation(name, choices)].append((seed, trial))
        is_alone = len(self.seeds) == 1
        texts = [str(choices), ledger.verdict] if is_alone else []
        for claim in {claim.name: claim for claim in ledger.claims if not claim.holds}.values():
            text = f"{claim.name}\n  {claim.detail.strip()[-1500:]}"
            if known := expectation(claim.name, choices):
                self.expected[known] += 1
                texts += [f"Expected: {text}"] if is_alone else []
            else:
                self.false.append(f"FALSE: {text}\n  {choices}\n  {self._replay(seed, 1)}")
                texts.append(self.false[-1])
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
            if not can_break(trials):
                line += " (too few trials to fail)"
            elif is_broken(trials) and known:
                self.expected[known] += 1
                line += " (expected to fail)"
            elif is_broken(trials):
                seeds = sorted({seed for seed, trial in found if trial.hit == (side == "at most")})
                replay = self._replay(self.seeds.start, len(self.seeds))
                line = f"FALSE: {line}\n  seeds {seeds[:30]}\n  {replay}"
                self.false.append(line)
            lines.append(line)
        return lines

    def expectations(self) -> list[str]:
        """Return a line for each expected failure that was met.

        After a whole block, those that were not met get one too, as they may hide a new fault.
        """
        lines = [
            f"Expected failure ({known.until}): {known.claim} ({count})"
            for known, count in self.expected.items()
        ]
        if len(self.seeds) >= BLOCK and not self.fixed:
            unmet = (known for known in EXPECTED if known not in self.expected)
            lines += [f"Never failed as expected ({known.until}): {known.claim}" for known in unmet]
        return lines

    def _replay(self, first: int, count: int) -> str:
        fixed = "".join(f' --choose "{factor}={level}"' for factor, level in self.fixed.items())
        return f"python -m benchmarks.journeys --first-seed {first} --count {count}{fixed}"
