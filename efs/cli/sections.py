"""The sections of a command's `--help`, which leads with the few flags that most people need."""

import argparse
from typing import Any

SECTIONS = {
    "What most people need": (
        "study data --labels --label --covariates --size --top --stats --gene-sets --rescale "
        "--drop-absent --explain --tidy --out --json"
    ),
    "Further files": "--table --symbols --settings --model-out",
    "Survival or a value, in place of classes": (
        "--time --event --event-code --competing --follow-up --start --time-unit --dates "
        "--study-time-unit --horizon --value --log-value"
    ),
    "Which samples, and how they belong together": (
        "--only --drop --group --no-group --site --no-site --same-sites --visit --baseline --paired"
    ),
    "The panel, and further questions about it": (
        "--model --candidates --panel --signature --by --consequence --learning-curve"
    ),
    "The positive class and the threshold": "--positive --specificity --sensitivity --prevalence",
    "Preparing the values": "--prepare --normalise --missing --reference --ct",
    "If a file is misread": (
        "--samples-in --worksheet --id-column --decimal --ignore --restore --recode --species "
        "--match"
    ),
    "The method": (
        "--method --splits --permutations --seed --lambda1 --lambda2 --hidden --scheduler"
    ),
}
_SECTION_OF = {name: title for title, names in SECTIONS.items() for name in names.split()}


class Parser(argparse.ArgumentParser):
    """A subcommand's parser, which lists each argument in its section."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, add_help=False, usage="%(prog)s DATA [FLAGS]")
        self._sections = {title: self.add_argument_group(title) for title in SECTIONS}
        self._others = self.add_argument_group("Other flags")
        self.add_argument("-h", "--help", action="help", help="show this help")

    def section_of(self, name: str) -> argparse._ArgumentGroup:
        return self._sections[_SECTION_OF[name]] if name in _SECTION_OF else self._others

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        return self.section_of(names[0]).add_argument(*names, **options)
