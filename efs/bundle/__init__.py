"""study.zip: saving and loading. docs/study-file.md describes the format."""

import io
import json
import math
import zlib
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo, is_zipfile

import msgspec
import numpy as np

from efs.bundle.checks import Arrays, misfit
from efs.bundle.format2 import in_format_3
from efs.bundle.model_file import decode_predictor, encode_predictor, rounded
from efs.bundle.reading import decode
from efs.bundle.schema import FORMAT, MODEL_FORMAT, VERSION, Manifest, ModelFile
from efs.bundle.writing import encode
from efs.data.reading.files import BLOCK, File, damage_reported, file_name, open_file
from efs.errors import InputError
from efs.runtime.atomic import write_output
from efs.study.external.predictor import Predictor
from efs.study.study import Study

MANIFEST = "study.json"
MAX_BYTES = 500_000_000  # unpacked
MAX_MANIFEST_BYTES = 100_000_000  # parsed JSON takes many times the room of its text
_SMALL_MANIFEST = 50_000_000  # bytes, once parsed
_MOST_GROWTH = 200  # from packed to parsed; a real one grows up to about 50 times
_NOT_A_STUDY = "This is not a study. Give the study.zip from the Panel page or `efs run --out`."


def save_study(study: Study, file: File) -> None:
    """Write a study's report, tables and model as one zip.

    Parameters
    ----------
    study : Study
    file : path or binary file
        A path is written whole or not at all.
    """
    content = study_bytes(study)
    if not isinstance(file, str | PathLike):
        file.write(content)
        return
    write_output(Path(file), content)


def study_bytes(study: Study, for_people: bool = True) -> bytes:
    from efs.bundle.documents import documents  # loading a study need not wait for the charts

    return _zipped(*encode(study), documents(study) if for_people else {})


def model_bytes(study: Study) -> bytes:
    predictor = rounded(study.predictor) if study.keeps_exact_extremes else study.predictor
    return _zipped(*encode_predictor(predictor), {})


def _zipped(manifest: object, arrays: dict[str, np.ndarray], readable: dict[str, bytes]) -> bytes:
    stated = json.dumps(msgspec.to_builtins(manifest, enc_hook=lambda value: value.item()))
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:

        def add(name: str, content: bytes) -> None:
            # Kept work is known by its content, so that copy bears no date.
            archive.writestr(name if readable else ZipInfo(name), content, ZIP_DEFLATED)

        for name, content in (readable | {MANIFEST: stated.encode()}).items():
            add(name, content)
        for name, array in arrays.items():
            np.save(member := io.BytesIO(), array, allow_pickle=False)
            add(f"arrays/{name}.npy", member.getvalue())
    return buffer.getvalue()


def load_study(file: File) -> Study:
    """Open a study that this or any earlier release saved.

    Parameters
    ----------
    file : path or binary file

    Returns
    -------
    Study

    Raises
    ------
    ValueError
        If it is no study, or is damaged.
    """
    if isinstance(study := load_study_or_model(file), Study):
        return study
    raise InputError(
        f"{file_name(file)} is a model file, which only predicts. Give the whole study.zip."
    )


def load_study_or_model(file: File) -> Study | Predictor:
    try:
        with open_file(file) as opened:
            with damage_reported("study"):
                if not (opened.head.startswith(b"PK") or is_zipfile(opened.stream)):
                    raise InputError(_NOT_A_STUDY)
                members = _unpack(archive := ZipFile(opened.rewound()))
                manifest = _manifest(archive.open(members[MANIFEST]).read(MAX_MANIFEST_BYTES))
            return _study_of(manifest, archive, members)
    except InputError as error:
        raise InputError(f"{file_name(file)}: {error}") from error


def _unpack(archive: ZipFile) -> dict[str, ZipInfo]:
    """List the members by name. Each is read to its end, so that any damage fails a checksum."""
    members = archive.infolist()
    # Some browsers unpack a download; packed again, it has a folder around it.
    manifest = next((m for m in members if m.filename.split("/")[-1] == MANIFEST), None)
    # Other kinds of compression cannot be stopped at the declared size.
    if not manifest or any(m.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for m in members):
        raise InputError(_NOT_A_STUDY)
    if sum(m.file_size for m in members) > MAX_BYTES or manifest.file_size > MAX_MANIFEST_BYTES:
        raise InputError(
            f"This study is too large: it may unpack to {MAX_BYTES // 10**6} MB, of which "
            f"{MAX_MANIFEST_BYTES // 10**6} MB in {MANIFEST}. Run it again with fewer repeats."
        )
    for member in members:
        with archive.open(member) as stream:
            while stream.read(BLOCK):
                pass
    folder = manifest.filename.removesuffix(MANIFEST)
    return {m.filename.removeprefix(folder): m for m in members}


def _manifest(text: bytes) -> bytes:
    """Return the JSON as plain UTF-8, if it is that of a study which this release reads."""
    parsed_size = len(text) + 30 * sum(map(text.count, b",:[{"))
    # Packed afresh, since the archive's own figure depends on who packed it, and may be false.
    if parsed_size > _SMALL_MANIFEST and parsed_size > _MOST_GROWTH * len(zlib.compress(text, 3)):
        raise InputError(
            f"This study file is damaged. Its {MANIFEST} is padded with repeated text. "
            "Save it again."
        )
    manifest = json.loads(text)
    if not isinstance(manifest, dict) or manifest.get("format") not in (FORMAT, MODEL_FORMAT):
        raise InputError(_NOT_A_STUDY)
    if isinstance(manifest.get("version"), int) and manifest["version"] > VERSION:
        raise InputError(
            f"This study has format version {manifest['version']}, which is newer than the "
            f"{VERSION} that this release reads. Upgrade mlp-efs to open it."
        )
    # JSON can hold half a character, which no page could show.
    return json.dumps(manifest, ensure_ascii=False).encode(errors="replace")


def _study_of(manifest: bytes, archive: ZipFile, members: dict[str, ZipInfo]) -> Study | Predictor:
    def array(name: str, most: int) -> np.ndarray:
        try:
            with archive.open(member := members[f"arrays/{name}.npy"]) as stream:
                np.lib.format.read_magic(stream)
                shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
                size = math.prod(shape) * dtype.itemsize
                fits = member.file_size - stream.tell() == size <= 8 * most
                stream.seek(0)
                if fits:
                    return np.lib.format.read_array(stream, allow_pickle=False)
        except (KeyError, ValueError, SyntaxError, TokenError) as error:
            raise InputError(f"Its '{name}' is missing or cannot be read.") from error
        raise misfit(name)

    try:
        stated = msgspec.json.decode(manifest)
        arrays = Arrays(array)
        if stated["format"] == MODEL_FORMAT:
            return decode_predictor(msgspec.convert(stated, ModelFile), arrays)
        if stated.get("version") in (1, 2):
            stated, arrays = in_format_3(stated, arrays)
        return decode(msgspec.convert(stated, Manifest), arrays)
    except (InputError, msgspec.MsgspecError) as error:
        raise InputError(f"This study file is damaged. {error} Save it again.") from error
