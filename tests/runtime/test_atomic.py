"""Saving a file over an earlier one."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Timer

import pytest

from efs.runtime.atomic import write_output


def killed_while_saving(file, can_be_unnamed=False):
    script = (
        "import os, pathlib, sys, efs.runtime.atomic as atomic\n"
        "os.fsync = lambda _: os._exit(9)\n"
        + ("" if can_be_unnamed else "atomic._write_unnamed = lambda *_: False\n")
        + "atomic.write_output(pathlib.Path(sys.argv[1]), b'lost')"
    )
    assert subprocess.run([sys.executable, "-c", script, file]).returncode == 9


@pytest.mark.skipif(sys.platform == "win32", reason="a file takes its folder's permissions")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_permissions_and_its_draft_has_no_wider_ones(mode, tmp_path):
    (file := tmp_path / "study.zip").write_bytes(b"old")
    file.chmod(mode)
    killed_while_saving(file)
    assert [each.stat().st_mode & 0o777 for each in tmp_path.iterdir()] == [mode, mode]
    write_output(file, b"new")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", mode)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_killed_save_leaves_nothing(tmp_path):
    write_output(file := tmp_path / "study.zip", b"old")
    killed_while_saving(file, can_be_unnamed=True)
    assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == b"old"
    (plain := tmp_path / "plain").touch()
    assert file.stat().st_mode == plain.stat().st_mode


def test_elsewhere_what_a_killed_save_leaves_is_in_sight_and_goes_with_the_next_save(tmp_path):
    (file := tmp_path / "study.zip").write_bytes(b"old")
    killed_while_saving(file)
    assert file.read_bytes() == b"old" and not list(tmp_path.glob(".*"))
    write_output(file, b"new")
    assert list(tmp_path.iterdir()) == [file]


def test_the_draft_of_another_file_goes_only_when_it_is_old(tmp_path):
    killed_while_saving(tmp_path / "other.zip")
    (draft,) = tmp_path.iterdir()
    write_output(file := tmp_path / "study.zip", b"new")
    assert draft.exists()
    for old in draft, tmp_path / ".0123456789abcdef.part", (download := tmp_path / "film.part"):
        old.touch()
        os.utime(old, (1e9, 1e9))
    write_output(file, b"new")
    assert {*tmp_path.iterdir()} == {file, download}


def test_saves_of_one_file_at_once_leave_one_of_them_whole(tmp_path):
    contents = [bytes([n]) * 10_000 for n in range(40)]
    file = tmp_path / "study.zip"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda content: write_output(file, content), contents))
    assert file.read_bytes() in contents and list(tmp_path.iterdir()) == [file]


def test_a_save_waits_for_a_reader_to_finish(tmp_path):
    (file := tmp_path / "study.zip").write_bytes(b"old")
    with file.open("rb") as reader:
        Timer(0.1, reader.close).start()
        write_output(file, b"new")
    assert file.read_bytes() == b"new"
