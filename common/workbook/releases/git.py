"""Reads a handout from git, and records an update in a student's repository."""

import io
import os
import shutil
import subprocess
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from workbook.base.errors import SetupError, UsageError
from workbook.base.files import mode_for
from workbook.releases import packing
from workbook.releases.trees import Changes

DRAFT = "refs/workbook/update"
UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD")
ANYBODY = "workbook <workbook@localhost>"  # For a student who has told git no name.
# In a hook or an editor's terminal, these may name another repository.
OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


@dataclass(frozen=True)
class Repository:
    folder: Path

    def attempt(self, *words: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        if shutil.which("git") is None:
            raise SetupError("git is not installed. Install it, or update from an archive")
        inherited = {key: it for key, it in os.environ.items() if key not in OTHER_REPOSITORY}
        command = ["git", "--literal-pathspecs", "-C", str(self.folder), *words]
        return subprocess.run(command, input=given, env=inherited, capture_output=True, check=False)

    def run(self, *words: str, given: bytes = b"") -> bytes:
        done = self.attempt(*words, given=given)
        if done.returncode != 0:
            raise SetupError(f"git {words[0]} failed:\n{os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def ask(self, *words: str) -> str:
        """Empty if git has no answer."""
        done = self.attempt(*words)
        return os.fsdecode(done.stdout).strip() if done.returncode == 0 else ""

    def names(self, *words: str) -> set[Path]:
        return {Path(os.fsdecode(name)) for name in self.run(*words).split(b"\0") if name}

    def head(self) -> str:
        return self.ask("rev-parse", "--verify", "--quiet", "HEAD")

    def holds(self, commit: str, earlier: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", earlier, commit).returncode == 0

    def require_at_rest(self) -> None:
        inside = Path(self.ask("rev-parse", "--absolute-git-dir"))
        if any((inside / name).exists() for name in UNFINISHED):
            raise UsageError(
                "git is in the middle of a merge or a rebase. Finish it, or undo it with "
                "`git merge --abort` or `git rebase --abort`, and then update"
            )
        if (inside / "index.lock").exists():
            raise UsageError(f"git is busy. If it is not running, delete {inside / 'index.lock'}")

    def usual_remote(self) -> str:
        """A student who pushes to a fork calls the instructor's repository `upstream`."""
        remotes = self.ask("remote").split()
        choices = ("upstream", self._tracked("remote"), "origin", *remotes)
        return next((name for name in choices if name in remotes), "")

    def fetch(self, source: str) -> str:
        """The commit of the branch that this one follows there, or else of the main one."""
        done = self.attempt("ls-remote", "--", source, "HEAD", "refs/heads/*")
        if done.returncode != 0:
            raise UsageError(
                f"{source} is no file or folder, and git cannot read it:\n"
                f"{os.fsdecode(done.stderr).strip()}"
            )
        there = os.fsdecode(done.stdout).split()[1::2]
        followed = self._tracked("merge") if source == self._tracked("remote") else ""
        choices = (followed, "HEAD", "refs/heads/main", "refs/heads/master", *there)
        if not (branch := next((name for name in choices if name in there), "")):
            raise UsageError(f"{source} has no commit yet")
        self.run("fetch", "--quiet", "--no-tags", "--", source, branch)
        return self.ask("rev-parse", "FETCH_HEAD")

    def read(self, commit: str, is_wanted: Callable[[Path], bool]) -> dict[Path, bytes]:
        files = self._listed(commit)
        return self._contents(
            {
                Path(name): blob
                for name, blob, size in files
                if size is not None and is_wanted(Path(name))
            }
        )

    def read_handout(self, commit: str, source: str) -> dict[Path, bytes]:
        files = self._listed(commit)
        safe = packing.accepted(
            (packing.Entry(name, size, bytes) for name, _, size in files), source
        )
        blobs = {name: blob for name, blob, _ in files}
        return self._contents({name: blobs[entry.name] for name, entry in safe})

    def commit(self, parents: list[str], changes: Changes, message: str) -> str:
        """Makes one from the first parent's files. No branch, file or index entry changes."""
        script = [f"commit {DRAFT}\n".encode()]
        who = self.ask("var", "GIT_COMMITTER_IDENT").rsplit(" ", 2)[0] or ANYBODY
        script += [os.fsencode(f"committer {who} now\n"), _counted(message.encode())]
        script += [f"{'merge' if n else 'from'} {it}\n".encode() for n, it in enumerate(parents)]
        for path, data in sorted(changes.items(), key=lambda change: change[1] is not None):
            quoted = b'"%s"' % bytes(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"')
            if data is None:
                script.append(b"D %s\n" % quoted)
            else:
                script += [b"M %o inline %s\n" % (mode_for(data), quoted), _counted(data)]
        options = ("--quiet", "--force", "--done", "--date-format=now")
        self.run("fast-import", *options, given=b"".join([*script, b"done\n"]))
        commit = self.ask("rev-parse", DRAFT)
        self.run("update-ref", "-d", DRAFT)
        return commit

    def move_to(self, commit: str, head: str, replaced: Collection[Path]) -> None:
        """The files are in place already. What the student has staged stays so."""
        staged = self.names("diff-index", "--cached", "--name-only", "-z", head) - {*replaced}
        if names := self.names("diff-tree", "-r", "--name-only", "-z", head, commit) - staged:
            from_input = ("--pathspec-from-file=-", "--pathspec-file-nul")
            self.run("reset", "--quiet", *from_input, commit, given=b"\0".join(map(bytes, names)))
        self.run("update-ref", "-m", "workbook update", "HEAD", commit, head)

    def _tracked(self, setting: str) -> str:
        branch = self.ask("symbolic-ref", "--short", "--quiet", "HEAD")
        return self.ask("config", f"branch.{branch}.{setting}")

    def _listed(self, commit: str) -> list[tuple[str, str, int | None]]:
        """Each file's name, its object, and its size unless it is a link or a submodule."""
        found = []
        for line in filter(None, self.run("ls-tree", "-r", "-l", "-z", commit).split(b"\0")):
            facts, _, name = os.fsdecode(line).partition("\t")
            mode, _, blob, size = facts.split()
            found.append((name, blob, int(size) if mode.startswith("100") else None))
        return found

    def _contents(self, blobs: dict[Path, str]) -> dict[Path, bytes]:
        asked = "".join(f"{blob}\n" for blob in blobs.values()).encode()
        stream, files = io.BytesIO(self.run("cat-file", "--batch", given=asked)), {}
        for name in blobs:
            files[name] = stream.read(int(stream.readline().split()[2]))
            stream.readline()
        return files


def at(folder: Path) -> Repository | None:
    """Only if that folder is the top of one."""
    return Repository(folder) if (folder / ".git").exists() and shutil.which("git") else None


def _counted(data: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(data), data)
