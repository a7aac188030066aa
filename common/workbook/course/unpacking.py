"""Opens each submission in a process of its own, under the limits of students' code.

An archive can make a library take any amount of memory or time before it gives back one byte.
"""

import os
import pickle
import resource
import signal
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, NoReturn

from workbook.base.text import describe
from workbook.course import selection
from workbook.course.archives import Entry
from workbook.course.settings import Limits
from workbook.course.work import Work, unopened
from workbook.model.labs import Lab

LEAST_SECONDS = Limits.seconds  # A course may give one call less than a large archive takes.
MOST_SECONDS_FOR_EACH_SECOND = 30  # By the clock, since a stalled disk takes no processor time.
# These come back into the grader's own memory, and the answers go into several pages.
MOST_CHOSEN_MB = 200
MOST_ANSWERS_MB = 4
STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

# The child's exit statuses, which take no memory to tell.
ANSWERED, BROKEN, OUT_OF_MEMORY = range(3)

# The work for each lab, or why there is none.
Answer = list[Work] | str


def select(entries: Iterable[Entry], labs: Sequence[Lab], limits: Limits) -> dict[Lab, Work]:
    """As selection.select, but whatever the entries do costs only this student's grade."""
    try:
        answer = _ask_child(entries, labs, limits)
    except (OSError, MemoryError) as error:
        answer = describe(error)
    if isinstance(answer, str):
        reason = f"the submission cannot be unpacked: {answer}"
        return {lab: unopened(reason) for lab in labs}
    return dict(zip(labs, answer, strict=True))


def _ask_child(entries: Iterable[Entry], labs: Sequence[Lab], limits: Limits) -> Answer:
    seconds = max(limits.seconds, LEAST_SECONDS)
    answer: Answer | None = None
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as from_child, os.fdopen(writing, "wb") as to_parent:
        # Ctrl-C must wait until each side is ready, or the child would run the parent's code.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
        child = 0
        try:
            if (child := os.fork()) == 0:
                _be_child(entries, labs, limits.memory_mb, seconds, from_child, to_parent)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            to_parent.close()
            with suppress(EOFError, pickle.UnpicklingError):
                answer = pickle.load(from_child)
        except BaseException:
            if child:
                os.kill(child, signal.SIGKILL)
            raise
        finally:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) if child else BROKEN
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return _cause(status, limits.memory_mb, seconds) if answer is None else answer


def _cause(status: int, memory_mb: int, seconds: int) -> str:
    causes = {
        OUT_OF_MEMORY: f"it needs more memory than is free, or than the limit of {memory_mb} MB",
        -signal.SIGXCPU: f"it takes more than the limit of {seconds} s of processor time",
        -signal.SIGALRM: f"it was not read after {MOST_SECONDS_FOR_EACH_SECOND * seconds} s",
        -signal.SIGKILL: "its reader was killed from outside, perhaps for lack of memory",
    }
    ending = signal.strsignal(-status) if status < 0 else f"status {status}"
    return causes.get(status, f"its reader crashed ({ending})")


def _be_child(
    entries: Iterable[Entry],
    labs: Sequence[Lab],
    memory_mb: int,
    seconds: int,
    from_child: IO[bytes],
    to_parent: IO[bytes],
) -> NoReturn:
    status = BROKEN
    try:
        from_child.close()
        _stop_sharing_files()
        _limit(memory_mb, seconds)
        to_parent.write(_pickled_answer(entries, labs))
        to_parent.flush()
        status = ANSWERED
    except MemoryError:
        status = OUT_OF_MEMORY
    finally:
        os._exit(status)


def _pickled_answer(entries: Iterable[Entry], labs: Sequence[Lab]) -> bytes:
    try:
        works = selection.select(entries, labs)
        answer = pickle.dumps([_with_bounded_answers(works[lab]) for lab in labs])
    except MemoryError:
        raise
    except Exception as error:
        return pickle.dumps(describe(error))
    if len(answer) > MOST_CHOSEN_MB << 20:
        return pickle.dumps(f"the labs' files come to more than the limit of {MOST_CHOSEN_MB} MB")
    return answer


def _with_bounded_answers(work: Work) -> Work:
    """Each file of answers has its own limit, but there may be hundreds."""
    if len(work.answers) <= MOST_ANSWERS_MB << 20:
        return work
    problem = f"the written answers come to more than the limit of {MOST_ANSWERS_MB} MB"
    return replace(work, answers="", answers_problem=problem)


def _stop_sharing_files() -> None:
    """A fork shares each open file's locks and position, such as that in the download's zip."""
    for path in list(Path("/proc/self/fd").iterdir()):
        with suppress(OSError):
            if (shared := int(path.name)) > 2 and stat.S_ISREG(os.fstat(shared).st_mode):
                own = os.open(path, os.O_RDONLY)
                os.lseek(own, os.lseek(shared, 0, os.SEEK_CUR), os.SEEK_SET)
                os.dup2(own, shared)
                os.close(own)


def _limit(memory_mb: int, seconds: int) -> None:
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # The system ends this one first.
    inherited = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for limit, wanted in (
        (resource.RLIMIT_AS, inherited + (memory_mb << 20)),
        (resource.RLIMIT_CPU, seconds),
        (resource.RLIMIT_CORE, 0),
    ):
        soft, hard = resource.getrlimit(limit)
        if soft == resource.RLIM_INFINITY or wanted < soft:
            resource.setrlimit(limit, (wanted, hard))
    for number in (signal.SIGXCPU, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    signal.alarm(MOST_SECONDS_FOR_EACH_SECOND * seconds)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
