"""What an .xlsx file's own XML tells that the workbook library does not."""

import re
from xml.etree import ElementTree
from zipfile import ZipFile

from efs.data.reading.files import BLOCK
from efs.data.reading.limits import check_bytes, check_cells
from efs.data.reading.parsing.marked import column_at
from efs.errors import InputError

Errors = dict[tuple[int, int], str]  # (row, column) → such as #DIV/0!

FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
ERROR_CELL = re.compile(
    rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]* t="e"[^>/]*>.{0,2000}?v>(#[A-Z/0]+[!?]?)<'
)


def inspect_archive(archive: ZipFile) -> dict[str, Errors] | None:
    """Checks its size, and gives each worksheet's error cells. None for other kinds of workbook."""
    members = archive.infolist()
    if not any(m.filename.startswith("xl/") or m.filename == "content.xml" for m in members):
        raise InputError("This is a ZIP archive, not a table. Unpack it, and load the table in it.")
    check_bytes(sum(member.file_size for member in members))
    sheets = [m.filename for m in members if re.fullmatch(r"xl/worksheets/[^/]+\.xml", m.filename)]
    if not sheets:
        return None
    errors = {name.rpartition("/")[2]: _inspect_sheet(archive, name) for name in sheets}
    if not any(errors.values()):
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
    return {
        sheet.get("name", ""): errors.get(files[link], {})
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _inspect_sheet(archive: ZipFile, name: str) -> Errors:
    corners: list[tuple[bytes, bytes]] = []
    errors: Errors = {}
    with archive.open(name) as xml:
        while block := xml.read(BLOCK):
            # The library sets memory aside for the whole rectangle up to the farthest filled cell.
            if cells := corners + FILLED_CELL.findall(block):
                corners = [max(cells, key=lambda cell: (len(cell[0]), cell[0])), cells[-1]]
                check_cells((column_at(corners[0][0].decode()) + 1) * int(corners[1][1]))
            for column, row, error in ERROR_CELL.findall(block) if b't="e"' in block else ():
                errors[int(row) - 1, column_at(column.decode())] = error.decode()
    return errors
