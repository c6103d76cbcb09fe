"""Files that earlier releases saved."""

from pathlib import Path

FOLDER = Path(__file__).parent
