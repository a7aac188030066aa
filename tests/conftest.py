import os
import shutil

import pytest

# Before any lab is looked for. Only `workbook test LAB` shows these tests an instructor's own.
if not os.environ.get("WORKBOOK_TESTED_LABS"):
    os.environ["WORKBOOK_OWN_FOLDER"] = "none"

from support import Workbook, is_tested
from workbook.base.files import locked
from workbook.base.paths import ROOT
from workbook.model import copies
from workbook.model.labs import all_labs, find_lab
from workbook.tools import build, nvcc

# Hundreds of answers are graded here, so nvcc sees only those of the tests that ask for it.
os.environ[nvcc.SETTING] = "none"


def pytest_collection_modifyitems(items):
    """`workbook test LAB` wants only the tests that take that lab."""
    if os.environ.get("WORKBOOK_TESTED_LABS"):
        wanted = list(filter(is_tested, all_labs()))
        with_parameters = (item for item in items if hasattr(item, "callspec"))
        items[:] = [item for item in with_parameters if item.callspec.params.get("lab") in wanted]


@pytest.fixture(scope="session")
def real_nvcc():
    """The one that the command would use, if that takes no fetching."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(nvcc.SETTING)
        patch.setattr(nvcc.nvcc_wheels, "fetch", lambda: pytest.skip("nvcc is not installed"))
        return nvcc.require()


@pytest.fixture
def with_nvcc(real_nvcc, monkeypatch):
    """Lets the commands of this test use nvcc."""
    monkeypatch.setenv(nvcc.SETTING, str(real_nvcc.path))
    return real_nvcc


@pytest.fixture(scope="session")
def cucpu():
    build.compiler("cpu")
    return build.BUILD / "common" / "cpu" / "cucpu"


@pytest.fixture(scope="session")
def usual_runtime():
    return []


@pytest.fixture(scope="session")
def self_check():
    """For the runtime that tests its invariants, and its fast path against the full one."""
    build.make("cpu", "cpu-self-check")
    return ["--self-check"]


@pytest.fixture(scope="session")
def workbook():
    """The command of this checkout. Tests that use it must leave labs/ and the progress alone."""
    return Workbook(ROOT)


@pytest.fixture
def student(tmp_path_factory, worker_id):
    """The command of a copy whose labs are as they start, in a folder with an awkward name.

    All tests share the copy, one at a time, so that it is built only once.
    """
    base = tmp_path_factory.getbasetemp()
    root = (base if worker_id == "master" else base.parent) / "Zoë's copy"
    with locked(root.with_name("student.lock")):
        _clear_work(root)
        copies.copy_workbook(root, all_labs(), with_solutions=True)
        yield Workbook(root)


@pytest.fixture(scope="session")
def with_a_gpu_only_lab(tmp_path_factory):
    """The command of a copy whose one lab, 04, says that the CPU back end cannot run it."""
    root, lab = tmp_path_factory.mktemp("gpu_only"), find_lab("4")
    copies.copy_workbook(root, [lab], with_solutions=True)
    with (root / "labs" / lab.name / "meson.build").open("a") as file:
        file.write("lab += {'gpu_only': true}\n")
    return Workbook(root)


def _clear_work(root):
    """Given files keep their times, so that nothing is built again."""
    (root / ".workbook" / "progress.json").unlink(missing_ok=True)
    for lab in all_labs():
        given = {*copies.GIVEN_FILES, ".starter", *(header.name for header in lab.given_headers)}
        folder = root / "labs" / lab.name
        shutil.rmtree(folder / "saved", ignore_errors=True)
        for path in folder.glob("*"):
            if path.name not in given:
                path.unlink()
