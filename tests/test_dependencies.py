"""What the package relies on."""

import ast
import inspect
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from streamlit import net_util
from streamlit.web.server import server_util

import efs
from tests import ROOT


def test_every_package_that_is_imported_is_declared():
    imported = set()
    for path in (*ROOT.glob("efs/**/*.py"), *ROOT.glob("pages/*.py"), ROOT / "app.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {name.name.partition(".")[0] for name in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    imported -= {*sys.stdlib_module_names, "efs", "distributed"}  # the last comes with [dask]
    owners = packages_distributions()
    needed = {owners[name][0].lower().replace("_", "-") for name in imported}
    assert needed <= {*re.findall(r"^[\w-]+", (ROOT / "requirements.txt").read_text(), re.M)}


def test_the_lock_file_meets_the_requirements_from_the_public_index():
    text = (ROOT / "uv.lock").read_text()
    assert {*re.findall(r"\w+://([^/]*)", text)} == {"pypi.org", "files.pythonhosted.org"}
    locked = tomllib.loads(text)["package"]
    for line in (ROOT / "requirements.txt").read_text().splitlines():
        wanted = Requirement(line.partition(" #")[0])
        versions = [each["version"] for each in locked if each["name"] == wanted.name]
        assert any(version in wanted.specifier for version in versions), f"run `uv lock`: {line}"


def test_the_citation_is_of_this_release():
    assert f"version: {efs.__version__}\n" in (ROOT / "CITATION.cff").read_text()


def test_streamlit_still_looks_up_its_outside_address_where_the_server_stops_it():
    """The browser tests cover the rest of what the dashboard takes from Streamlit."""
    assert callable(net_util.get_external_ip)
    assert "net_util.get_external_ip" in inspect.getsource(server_util)
