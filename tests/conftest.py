import fcntl
import shutil

import pytest

from support import Workbook
from workbook import build
from workbook.labs import all_labs
from workbook.paths import ROOT


@pytest.fixture(scope="session")
def cucpu():
    build.compiler("cpu")
    return build.BUILD / "common" / "cpu" / "cucpu"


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
    with root.with_name("student.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            private = (".git", ".workbook", ".*_cache", "__pycache__", "build", "saved")
            for folder in ("common", "docs", "labs", "solutions", "tests"):
                shutil.copytree(
                    ROOT / folder, root / folder, ignore=shutil.ignore_patterns(*private)
                )
            for file in ROOT.iterdir():
                if file.is_file() and file.name != ".git":
                    shutil.copy(file, root)
        (root / ".workbook" / "progress.json").unlink(missing_ok=True)
        for lab in all_labs():
            shutil.copytree(lab.starter, root / "labs" / lab.name, dirs_exist_ok=True)
            shutil.rmtree(root / "labs" / lab.name / "saved", ignore_errors=True)
        yield Workbook(root)
