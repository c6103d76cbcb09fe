"""The folder in which work is kept. docs/serving.md describes its format."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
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
    owner: str  # empty on a private server, where every browser is the one user's
    title: str
    summary: str
    checksum: str  # of the data set
    table: Table | None = None
    study: Digest | None = None
    samples: Table | None = None  # given to Predict
    rescale: bool = False
    drop_absent: bool = False
    saved: float = field(default_factory=time.time)

    @property
    def contents(self) -> set[str]:
        tables = filter(None, [self.table, self.samples])
        files = {content for table in tables for _, content in table.files.values()}
        return files | {self.study} if self.study else files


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

    def content(self, name: str) -> bytes:
        return (self._root / "files" / name).read_bytes()

    def set_desk(self, browser: str, desk: Desk) -> None:
        self._write(f"browsers/{digest(browser)}.json", msgspec.json.encode(desk))

    def save(self, record: Record, contents: dict[str, bytes]) -> None:
        """With those of its contents that may be new. The oldest records make room."""
        with self._lock:
            sizes = {name: status.st_size for name, status in self._files()}
            new = {name: content for name, content in contents.items() if name not in sizes}
            sizes |= {name: len(content) for name, content in new.items()}
            if sum(sizes.get(name, 0) for name in record.contents) > self.limit:
                raise NoRoom
            for name, content in new.items():  # first, so that no record lacks its files
                self._write(f"files/{name}", content)
            before = self.record(record.key)
            self._write(f"records/{record.key}.json", msgspec.json.encode(record))
            needed = record.contents
            dropped = []
            for other in self.records():
                if sum(sizes.get(name, 0) for name in needed | other.contents) > self.limit:
                    dropped.append(other)
                else:
                    needed |= other.contents
            self.forget(dropped, before.contents if before else set())

    def forget(self, records: list[Record], also: set[str] | None = None) -> None:
        """With the files that no other record needs."""
        with self._lock:
            for record in records:
                (self._root / "records" / f"{record.key}.json").unlink(missing_ok=True)
            freed = set().union(also or (), *(record.contents for record in records))
            needed = set().union(*(record.contents for record in self.records()))
            for name, status in self._files():
                is_debris = time.time() - status.st_mtime > _DEBRIS_SECONDS
                if name not in needed and (name in freed or is_debris):
                    (self._root / "files" / name).unlink(missing_ok=True)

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
