"""The folder in which work is kept. docs/serving.md describes its format."""

import errno
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from threading import RLock
from typing import Annotated, Any, TypeVar

import msgspec

from efs.runtime.atomic import write_atomically

VERSION = 1
Digest = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
Kind = TypeVar("Kind")
_DEBRIS_SECONDS = 3600  # a younger file may be one that another server is about to list


@dataclass(frozen=True)
class Table:
    """An example, or uploaded files, and how to read them."""

    example: str | None
    files: dict[str, tuple[str, Digest]]  # role → the file's name and content
    options: dict[str, Any]


@dataclass(frozen=True)
class Record:
    """A table, a study, or a study with its table."""

    key: Digest
    owner: str  # the browser; empty in what the first release kept on a private server
    title: str
    summary: str
    checksum: str  # of the data set
    table: Table | None = None
    study: Digest | None = None
    samples: Table | None = None  # given to Predict
    rescale: bool = False
    drop_absent: bool = False
    same_sites: bool = False
    choices: dict[str, Any] | None = None  # the size, pins and so on for the table's next study
    gene_sets: tuple[str, Digest] | None = None  # the user's own: the file's name and content
    saved: float = field(default_factory=time.time)

    @property
    def contents(self) -> set[str]:
        tables = filter(None, [self.table, self.samples])
        files = {content for table in tables for _, content in table.files.values()}
        return files | {*filter(None, [self.study, self.gene_sets and self.gene_sets[1]])}


@dataclass(frozen=True)
class Desk:
    """What one browser had open."""

    table: Digest | None = None  # this and the next are records' keys
    study: Digest | None = None
    unkept: tuple[str, ...] = ()  # what a restart would cost


class NoRoom(Exception):
    """One record alone is over the folder's limit."""


def digest(content: bytes | str) -> str:
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()


class Store:
    def __init__(self, folder: Path, limit: float) -> None:
        self.folder = folder
        self.limit = limit
        self._root = folder / f"v{VERSION}"
        self._lock = RLock()

    def records(self) -> list[Record]:
        """The latest first."""
        found = (self.record(path.stem) for path in self._root.glob("records/*.json"))
        return sorted(filter(None, found), key=lambda record: -record.saved)

    def record(self, key: str | None) -> Record | None:
        return self._read(f"records/{key}.json", Record)

    def desk(self, browser: str) -> Desk | None:
        return self._read(f"browsers/{digest(browser)}.json", Desk)

    def has(self, key: str) -> bool:
        return (self._root / "records" / f"{key}.json").exists()

    def content(self, name: str) -> bytes:
        content = (self._root / "files" / name).read_bytes()
        if digest(content) != name:
            raise OSError(errno.EIO, "The file is damaged")
        return content

    def set_desk(self, browser: str, desk: Desk) -> None:
        self._write(f"browsers/{digest(browser)}.json", msgspec.json.encode(desk))

    def save(self, record: Record, contents: dict[str, bytes]) -> list[Record]:
        """With those of its contents that may be new. Gives the records that made room for it."""
        with self._lock:
            sizes = {name: status.st_size for name, status in self._files()}
            sizes |= {name: len(content) for name, content in contents.items()}
            if sum(sizes.get(name, 0) for name in record.contents) > self.limit:
                raise NoRoom
            for name, content in contents.items():  # first, so that no record lacks its files
                if not self._is_whole(name):
                    self._write(f"files/{name}", content)
            before = self.record(record.key)
            self._write_record(record)
            cut = self._make_room(record, sizes)
            self._sweep(set().union(*(each.contents for each in filter(None, [before, *cut]))))
            return cut

    def _make_room(self, latest: Record, sizes: dict[str, int]) -> list[Record]:
        """The oldest uploads go before any study, which is small and cannot be uploaded again."""

        def fits(contents: set[str]) -> bool:
            is_room = sum(sizes.get(name, 0) for name in needed | contents) <= self.limit
            needed.update(contents if is_room else ())
            return is_room

        needed = latest.contents
        records = self.records()
        studies = {record.key for record in records if record.study and fits({record.study})}
        cut = [record for record in records if not fits(record.contents)]
        for record in cut:
            if record.key in studies:
                self._write_record(replace(record, table=None, samples=None))
            else:
                (self._root / "records" / f"{record.key}.json").unlink(missing_ok=True)
        return cut

    def _is_whole(self, name: str) -> bool:
        try:
            self.content(name)
        except OSError:
            return False
        return True

    def _write_record(self, record: Record) -> None:
        self._write(f"records/{record.key}.json", msgspec.json.encode(record))

    def forget(self, records: list[Record]) -> None:
        """With the files that no other record needs."""
        with self._lock:
            for record in records:
                (self._root / "records" / f"{record.key}.json").unlink(missing_ok=True)
            self._sweep(set().union(*(record.contents for record in records)))

    def _sweep(self, freed: set[str]) -> None:
        """A record that cannot be decoded keeps the files that it names."""
        texts = b"".join(path.read_bytes() for path in self._root.glob("records/*.json"))
        for name, status in self._files():
            is_debris = time.time() - status.st_mtime > _DEBRIS_SECONDS
            if name.encode() not in texts and (name in freed or is_debris):
                with suppress(OSError):  # on Windows, one that is being read goes next time
                    (self._root / "files" / name).unlink()

    def _files(self) -> Iterator[tuple[str, Any]]:
        for path in self._root.glob("files/*"):
            with suppress(FileNotFoundError):
                yield path.name, path.stat()

    def _read(self, name: str, kind: type[Kind]) -> Kind | None:
        try:
            return msgspec.json.decode((self._root / name).read_bytes(), type=kind)
        except (OSError, msgspec.MsgspecError):
            return None

    def _write(self, name: str, content: bytes) -> None:
        self._root.mkdir(0o700, parents=True, exist_ok=True)  # for this user's eyes only
        (self._root / name).parent.mkdir(exist_ok=True)
        write_atomically(self._root / name, content)
