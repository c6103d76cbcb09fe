"""Tests lie where their source does, and share code only through plain helper modules."""

import ast

from tests import ROOT

TESTS = ROOT / "tests"


def test_each_folder_of_tests_mirrors_a_package():
    folders = {path.parent.relative_to(TESTS) for path in TESTS.glob("*/**/test_*.py")}
    unmatched = {each.as_posix() for each in folders if not (ROOT / "efs" / each).is_dir()}
    assert unmatched == {"browser", "released"}


def test_no_module_imports_a_test_module():
    for path in (*TESTS.rglob("*.py"), *ROOT.glob("benchmarks/**/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name in node.names:
                    imported = f"{getattr(node, 'module', '')}.{name.name}"
                    assert ".test_" not in imported, f"{path} imports {imported}"
