"""What a table's names can be."""

from typing import Literal

Species = Literal["human", "mouse", "rat", "none"]
RODENTS: tuple[Species, ...] = ("mouse", "rat")


def in_words(species: Species) -> str:
    return "no human, mouse or rat genes" if species == "none" else f"{species} genes"
