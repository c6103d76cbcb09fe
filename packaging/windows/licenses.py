"""Gather the licences of everything in the zip: licenses.py CONDA_PREFIX SITE_PACKAGES FOLDER."""

import json
import re
import shutil
import sys
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

Licensed = tuple[str, str, list[Path]]  # a package, the name of its licence, and the texts
WITHOUT_A_FOLDER = """\
Each package's terms are in the folder of its name. Streamlit brings no text of its own: the
Apache License 2.0 is in the folder of openssl. SQLite is in the public domain.

"""


def of_python(prefix: Path) -> Iterator[Licensed]:
    """List conda's packages, without pip and its like, which the zip leaves out."""
    for path in prefix.glob("conda-meta/*.json"):
        about = json.loads(path.read_bytes())
        if about["subdir"] == "win-64":
            texts = Path(about["extracted_package_dir"]).glob("info/licenses/**/*")
            yield f"{about['name']}-{about['version']}", about["license"], list(texts)


def of_wheels(folder: str) -> Iterator[Licensed]:
    for package in distributions(path=[folder]):
        about = package.metadata
        stated = about.get("License-Expression") or about.get("License") or "see its folder"
        texts = [
            Path(file.locate())
            for file in package.files or ()
            if re.search(r"\.dist-info/(.*licen[cs]e|copying|notice)", str(file), re.I)
        ]
        yield f"{package.name}-{package.version}", stated.splitlines()[0], texts


def main(prefix: str, packages: str, folder: str) -> None:
    lines = [WITHOUT_A_FOLDER]
    for name, licence, texts in sorted([*of_python(Path(prefix)), *of_wheels(packages)]):
        lines.append(f"{name}: {licence}\n")
        own = Path(folder, name)
        for text in filter(Path.is_file, texts):
            own.mkdir(exist_ok=True)
            is_taken = (own / text.name).exists()
            shutil.copy(text, own / (f"{text.parent.name}-{text.name}" if is_taken else text.name))
    Path(folder, "README.txt").write_text("".join(lines), "utf-8", newline="\r\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
