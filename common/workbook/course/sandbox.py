"""Confines a student's compiler and runner, as well as this machine allows."""

import os
import resource
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from workbook.base import processes, system
from workbook.base.errors import SetupError
from workbook.base.paths import BUILD, ROOT, existing, short
from workbook.course import cells
from workbook.course.cells import SEARCH_PATHS, Cell
from workbook.course.settings import Limits
from workbook.model import own_folder
from workbook.tools import gpu, nvcc_wheels

SYSTEM_PATHS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
SYSTEM_SETTINGS = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d")
DEBIANS_NVCC_SETTINGS = "/etc/nvcc.profile"
HEADERS = tuple(ROOT / "common" / part / "include" for part in ("", "cpu", "nvcc"))

THREAD_ALLOWANCE = 256  # The kernel's limit on processes counts threads, and CUDA starts some.
# What bubblewrap says when AppArmor leaves it no rights in its own namespace.
BLOCKED_BY_UBUNTU = ("RTM_NEWADDR: Operation not permitted", "uid map: Permission denied")


@dataclass(frozen=True)
class Sandbox:
    has_bubblewrap: bool
    has_own_user: bool
    limits: Limits
    visible: tuple[str, ...] = ()
    secret: tuple[Path, ...] = ()  # Hidden even if they lie in a visible folder.
    nvcc: Path | None = None  # The one that compiles beside the CPU back end.
    obstacle: str = ""  # Why there is no bubblewrap.

    @property
    def name(self) -> str:
        return "bubblewrap" if self.has_bubblewrap else "user" if self.has_own_user else "limits"

    @property
    def warning(self) -> str:
        if self.has_bubblewrap:
            return ""
        protection = (
            "as an unprivileged user, with limits on time, memory, processes and output. It can "
            "reach the network, and read any file that all users can, such as the solutions"
            if self.has_own_user
            else "as you, with only limits on time, memory, processes and output. It can reach "
            "the network, and read and change all of your files"
        )
        return f"bubblewrap is not in use ({self.obstacle}). Student code runs {protection}."

    def cell(self) -> AbstractContextManager[Cell]:
        return cells.opened(self.has_own_user)

    def prefix(self, cell: Cell, readable: Sequence[Path], with_gpu: bool = False) -> list[str]:
        """Goes before a command. `readable` is what it needs of the workbook and its build."""
        words = self._bubblewrap(cell, readable, with_gpu) if self.has_bubblewrap else []
        tasks = self.limits.processes + THREAD_ALLOWANCE
        if cell.user is not None:
            words += ["setpriv", f"--reuid={cell.user}", f"--regid={cell.user}", "--clear-groups"]
            words += ["--no-new-privs", "--pdeathsig=KILL"]
        elif not self.has_bubblewrap or not _counts_tasks_by_namespace():
            tasks += _tasks_on_this_machine()
        tasks, files = _within(resource.RLIMIT_NPROC, tasks), _within(resource.RLIMIT_NOFILE, 1024)
        return [*words, "prlimit", f"--nproc={tasks}", f"--nofile={files}"]

    def _bubblewrap(self, cell: Cell, readable: Sequence[Path], with_gpu: bool) -> list[str]:
        words = ["bwrap", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        if cell.user is None:
            words += ["--unshare-all"]
        else:
            # The kernel limits no processes of root's, even in a user namespace.
            words += ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
            words += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        shown = [Path(p) for p in (*SYSTEM_PATHS, *SYSTEM_SETTINGS, *self.visible)]
        shown += [Path(DEBIANS_NVCC_SETTINGS), *_toolchain(self.nvcc)]
        # Unlike the workbook's own files, these differ from one machine to the next.
        shown = [path for path in dict.fromkeys(shown) if path.exists()]
        words += _binds(shown)
        for path in _places(shown, [*own_folder.roots(), BUILD, cell.folder.parent, *self.secret]):
            words += ["--tmpfs", str(path)] if path.is_dir() else _masked(path)
        # A fetched nvcc lies among the workbook's own files, which may just have been hidden.
        is_fetched = self.nvcc is not None and self.nvcc.is_relative_to(nvcc_wheels.FOLDER)
        own = [*HEADERS, *([nvcc_wheels.FOLDER] if is_fetched else [])]
        words += _binds(existing(*own, *readable, cell.folder))
        words += ["--bind", str(cell.scratch), str(cell.scratch), "--chdir", str(cell.folder)]
        words += ["--proc", "/proc", "--dev", "/dev"]
        if with_gpu:
            for device in (*Path("/dev").glob("nvidia*"), *Path("/dev").glob("dxg")):
                words += ["--dev-bind", str(device), str(device)]
            words += ["--ro-bind-try", "/sys", "/sys"]
        else:
            words += ["--remount-ro", "/dev"]
        return [*words, "--remount-ro", "/"]


def choose(
    limits: Limits,
    wanted: str | None = None,
    visible: tuple[str, ...] = (),
    secret: tuple[Path, ...] = (),
    nvcc: Path | None = None,
) -> Sandbox:
    """The strongest kind that works here, or the strongest of the kind wanted."""
    users = (True, False) if os.geteuid() == 0 else (False,)
    obstacles: dict[str, str] = {}
    for has_bubblewrap in (True, False):
        for has_own_user in users:
            sandbox = Sandbox(has_bubblewrap, has_own_user, limits, visible, secret, nvcc)
            if wanted in (None, sandbox.name):
                if not (obstacle := _try(sandbox)):
                    reason = obstacles.get("bubblewrap", f"--isolation is {wanted}")
                    return replace(sandbox, obstacle=reason)
                obstacles[sandbox.name] = obstacle
    reason = obstacles.get(wanted or "limits", "only root can run code as another user")
    raise SetupError(f"student code cannot be confined by {wanted or 'anything'} here: {reason}")


def _try(sandbox: Sandbox) -> str:
    """What stands in its way, if anything."""
    if sandbox.has_bubblewrap and shutil.which("bwrap") is None:
        return "it is not installed"
    test = ["sh", "-c", 'cat "$0" >"$TMPDIR/probe"', str(HEADERS[0] / "common.h")]
    try:
        with sandbox.cell() as cell:
            done = processes.capture([*sandbox.prefix(cell, ()), *test], cell.environment())
    except OSError as error:
        return str(error)
    if any(words in done.stderr for words in BLOCKED_BY_UBUNTU):
        page = short(ROOT / "docs" / "instructors" / "security.md")
        return f"{done.stderr.strip()}; Ubuntu blocks it so, and {page} has the cure"
    return "" if done.returncode == 0 else done.stderr.strip() or "its trial run failed"


def _binds(paths: Sequence[Path]) -> list[str]:
    # Made here, since the parents that bubblewrap makes by itself are closed to other users.
    parents = sorted({parent for path in paths for parent in path.parents[:-1]})
    words = [word for parent in parents for word in ("--dir", str(parent))]
    return words + [word for path in paths for word in ("--ro-bind", str(path), str(path))]


def _places(shown: Sequence[Path], secrets: Sequence[Path]) -> Iterator[Path]:
    """Where the secrets would appear. A folder may be shown under the name of a link to it."""
    for secret in map(Path.resolve, secrets):
        holders = (folder for folder in shown if secret.is_relative_to(folder.resolve()))
        yield from dict.fromkeys(it / secret.relative_to(it.resolve()) for it in holders)


def _masked(file: Path) -> list[str]:
    return ["--ro-bind", os.devnull, str(file)] if file.exists() else []


def _toolchain(nvcc: Path | None) -> list[Path]:
    """Compilers and libraries outside the system's folders, as modules and conda install them."""
    programs = [Path(p) for p in (shutil.which(system.compiler()[0]), gpu.nvcc(), nvcc) if p]
    folders = [folder for p in programs for folder in (p.parent, p.resolve().parents[1])]
    for name in SEARCH_PATHS:
        folders += map(Path, os.environ.get(name, "").split(os.pathsep))
    return [
        folder
        for folder in folders
        if folder.is_absolute()
        and not Path.home().is_relative_to(folder)
        and not any(map(folder.is_relative_to, SYSTEM_PATHS))
    ]


def _within(limit: int, wanted: int) -> int:
    ceiling = resource.getrlimit(limit)[1]
    return wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)


def _counts_tasks_by_namespace() -> bool:
    major, minor = os.uname().release.replace("-", ".").split(".")[:2]
    return (int(major), int(minor)) >= (5, 14)


def _tasks_on_this_machine() -> int:
    return int(Path("/proc/loadavg").read_text().split()[3].split("/")[1])
