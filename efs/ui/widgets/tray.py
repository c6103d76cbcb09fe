"""The files that the user has dropped, each with its role. Nothing here draws anything."""

import io
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import cast

from efs.data.facts.assays import TABLE, short_stem, stem
from efs.data.file_roles import FileRole, Guess, guess_role, roles_between
from efs.data.names import made_unique

UploadedFile = tuple[str, bytes]  # name and content
Files = dict[str, UploadedFile]  # by the reader's roles


class Upload(io.BytesIO):
    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(content)
        self.name = name


@dataclass(eq=False)
class Listed:
    file: UploadedFile
    guess: Guess
    number: int  # by which its controls are known
    role: FileRole | None = None  # None while it is not used
    table: str = ""  # its name among several tables, which stays since its features bear it
    # The role that it had before its latest change, and the file whose place it then took.
    displaced: "tuple[FileRole | None, Listed] | None" = None

    @property
    def name(self) -> str:
        return self.file[0]


@dataclass
class Tray:
    files: list[Listed] = field(default_factory=list)
    waiting: list[Listed] = field(default_factory=list)  # dropped, and not yet acted on
    latest: list[Listed] = field(default_factory=list)  # those that were dropped last, together
    replaced: dict[Listed, FileRole] = field(default_factory=dict)  # in use before those that are
    count: int = 0  # of all files ever listed

    def having(self, role: FileRole) -> list[Listed]:
        return [each for each in self.files if each.role == role]

    @property
    def used(self) -> Files:
        """The files that have a role are given here as the reader takes them."""
        files: Files = {}
        for each in self.having("data"):
            if files and not each.table:
                first = files["data"][0]
                taken = [stem(first), *(other.table for other in self.having("data"))]
                each.table = made_unique([*dict.fromkeys(taken), short_stem(each.name, first)])[-1]
            files[TABLE + each.table if files else "data"] = each.file
        return files | {e.role: e.file for e in self.files if e.role in ("labels", "symbols")}

    def title_of(self, listed: Listed) -> str:
        """Tell files of one name apart by the order in which they came."""
        numbers = sorted(each.number for each in self.files if each.name == listed.name)
        if len(numbers) < 2:
            return listed.name
        return f"{listed.name} ({'the latest' if listed.number == numbers[-1] else 'earlier'})"

    def hold(self, files: Files) -> None:
        """List just these files, in these roles."""
        self.files, self.waiting, self.latest = [], [], []
        self.go_back_to(files)

    def go_back_to(self, files: Files) -> None:
        """Give these files these roles. Any others stay listed, without one."""
        roles: dict[Listed, FileRole] = {}
        for role, file in files.items():
            own = cast(FileRole, "data" if role.startswith(TABLE) else role)
            each = self._find(file) or self._add(file, Guess(own))
            each.table = role.removeprefix(TABLE) if role.startswith(TABLE) else each.table
            roles[each] = own
        self.replace(roles)

    def drop(self, files: list[UploadedFile], features: Collection[str] = ()) -> None:
        """List the files that are new, without a role yet. A file is known by its content."""
        self.latest = []
        for file in files:
            each = self._find(file) or self._add(file, guess_role(Upload(*file), features))
            self.latest.append(each)
        self.latest = [*dict.fromkeys(self.latest)]
        new = [each for each in self.latest if each.guess.role and not each.role]
        kinds = {each.guess.role for each in new}
        # A later file takes the place of a waiting one of its kind, unless two tables go together.
        self.waiting = new + [
            old
            for old in self.waiting
            if old not in new
            and (
                old.guess.role not in kinds
                or old.guess.may_be_sheet
                or any(old.guess.complements(each.guess, features) for each in new)
            )
        ]

    def _find(self, file: UploadedFile) -> Listed | None:
        return next((each for each in self.files if each.file[1] == file[1]), None)

    def _add(self, file: UploadedFile, guess: Guess) -> Listed:
        self.count += 1
        self.files.append(Listed(file, guess, self.count))
        return self.files[-1]

    def as_new_work(self) -> dict[Listed, FileRole]:
        """Propose roles for the waiting files, and for any in use that came again with them.

        A sheet from an earlier drop may be another experiment's, with the same ids. So it is
        taken only for tables that have no outcome of their own.
        """
        again = [each for each in self.latest if each.role]
        group = sorted(self.waiting + again, key=lambda e: (e.guess.may_be_sheet, -len(e.file[1])))
        found = zip(group, roles_between([each.guess for each in group]), strict=True)
        roles = {each: role for each, role in found if role}
        tables = [each for each, role in roles.items() if role == "data"]
        has_outcome = any(each.guess.has_outcome is not False for each in tables)
        return {
            each: role
            for each, role in roles.items()
            if role != "labels" or each in self.latest or not has_outcome
        }

    def replace(self, roles: dict[Listed, FileRole]) -> None:
        """Use these files in place of all others. Those stay listed until the next time."""
        others = [each for each in self.files if each not in roles]
        self.replaced = {each: each.role for each in others if each.role}
        self.files = [*roles, *(e for e in others if e.role or e in (*self.waiting, *self.latest))]
        for each in self.files:
            each.role, each.displaced = roles.get(each), None
        self.waiting = [each for each in self.waiting if not each.role]

    def give(self, listed: Listed, role: FileRole | None) -> None:
        """Change one file's role. A file that had it takes the old one, or is no longer used.

        Changing the role back undoes that too.
        """
        if listed not in self.files:
            return
        displaced, listed.displaced = listed.displaced, None
        if displaced and displaced[0] == role and displaced[1].role in (None, role):
            displaced[1].role = listed.role
        for other in self.having(role) if role in ("labels", "symbols") else ():
            other.role = "data" if listed.role == "data" and not self.having("data")[1:] else None
            listed.displaced = listed.role, other
        if role == "data":  # after the tables that are there, whose features keep their names
            self.files.append(self.files.pop(self.files.index(listed)))
        listed.role = role
        self.waiting = [each for each in self.waiting if each is not listed]

    def bring_back(self) -> None:
        """If no table is left in use, use again the files that the last one replaced."""
        roles = {each: role for each, role in self.replaced.items() if each in self.files}
        if not self.having("data") and "data" in roles.values():
            self.replace(roles)

    def remove(self, listed: Listed) -> None:
        self.files, self.waiting, self.latest = (
            [each for each in some if each is not listed]
            for some in (self.files, self.waiting, self.latest)
        )
