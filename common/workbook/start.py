"""The installed `workbook` command. It uses the standard library alone, until it has chosen a tree.

It runs the working copy that the current folder is in, so that a copy's checks and its command
are always of one release. Anywhere else, it runs the tree that came with the package.
"""

import importlib.util
import os
import runpy
import sys
from pathlib import Path

BROKEN_SETUP = 3
UNFINISHED_UPDATE = ".workbook/swap/finish.py"


def main() -> int:
    if sys.platform != "linux":
        return _refuse("the workbook needs Linux: use WSL 2, a virtual machine or Colab")
    # A new copy comes from the package, since the one that we stand in may lack the solutions.
    copy = None if sys.argv[1:2] == ["init"] else enclosing_copy(Path.cwd())
    if copy is not None and (copy / "workbook").stat().st_uid != os.geteuid():
        return _refuse(
            f"the workbook in {copy} belongs to another user. "
            f"If you trust it, run {copy / 'workbook'} instead"
        )
    if copy is not None and os.access(copy / UNFINISHED_UPDATE, os.R_OK):
        runpy.run_path(str(copy / UNFINISHED_UPDATE), run_name="__main__")
    sys.path.insert(0, str((copy or _installed_tree()) / "common"))

    from workbook.bootstrap import launch

    return launch()


def enclosing_copy(folder: Path) -> Path | None:
    for root in (folder, *folder.parents):
        if (root / "workbook").is_file() and (root / "common/workbook/bootstrap.py").is_file():
            return root
    return None


def _installed_tree() -> Path:
    bundled = Path(__file__).parents[2]
    # `pip install --editable` bundles nothing, and puts the checkout's common/ on the path.
    checkout = None if (bundled / "workbook").is_file() else importlib.util.find_spec("workbook")
    return Path(checkout.origin).parents[2] if checkout and checkout.origin else bundled


def _refuse(reason: str) -> int:
    print(f"error: {reason}", file=sys.stderr)
    return BROKEN_SETUP


if __name__ == "__main__":
    sys.exit(main())
