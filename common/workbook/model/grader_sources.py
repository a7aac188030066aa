"""The files that decide a verdict. What is stored is stale once one of them has changed."""

import hashlib
from functools import cache

from workbook.base.paths import ROOT, files_under
from workbook.model import needs
from workbook.model.labs import Lab

# All but a lab's own. The last two lines hold the compiler's flags.
GRADER_SOURCES = (
    *("common/include", "common/cpu", "common/estimate", "common/nvcc", "tests/bench/gpu"),
    *("tests/grading/judge", "tests/grading/runner", "tests/grading/adapters"),
    *("meson.build", "meson_options.txt", "common/meson.build", "common/compile.sh.in"),
    *("labs/meson.build", "tests/grading/meson.build"),
)


@cache
def checks_digest(lab: Lab) -> str:
    parts = [lab.checks, *lab.adapters, *filter(None, [lab.workload])]
    names = (it.relative_to(lab.root) for it in parts if it.is_relative_to(lab.root))
    included = needs.follow(names, lab.root, lab) | needs.of_hidden_checks(lab)
    paths = [ROOT / name for name in GRADER_SOURCES]
    paths += [lab.checks, lab.folder / "meson.build", *included.values()]
    digest = hashlib.sha256(repr([stage.name for stage in lab.stages]).encode())
    for path in files_under(*paths, *lab.given_headers):
        digest.update(path.read_bytes())
    return digest.hexdigest()
