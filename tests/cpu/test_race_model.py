"""The race check against a model that compares every pair of accesses, on random kernels."""

import itertools
import random
from collections import Counter, defaultdict

import pytest

from cpu.cpu_tools import PROGRAMS, build, run

READ, WRITE, ATOMIC, BARRIER, SYNCWARP, SHUFFLE = range(6)
THREADS = [0, 1, 2, 3, 32, 33]
WHOLE_WARP = 2**32 - 1


def random_script(rng, masks):
    """Steps of (action, block, thread, cell, value). Each write has a value of its own."""
    threads = rng.sample(THREADS, rng.randint(2, 4))
    blocks, cells = rng.choice([1, 1, 2]), rng.randint(1, 3)
    steps = []
    for number in range(1, rng.randint(3, 14)):
        [action] = rng.choices(range(6), weights=[6, 2, 2, 2, 4, 2])
        value = rng.choice(masks) if action == SYNCWARP else number
        steps.append(
            (action, rng.randrange(blocks), rng.choice(threads), rng.randrange(cells), value)
        )
    return steps, rng.random() < 0.5


def has_race(steps, shared):
    known = defaultdict(set)  # For each (block, thread): the steps that happen before its next.
    accesses = []
    for number, (action, block, thread, cell, mask) in enumerate(steps):
        if action in (BARRIER, SYNCWARP):
            lanes = [t for t in THREADS if t // 32 == thread // 32 and mask >> t % 32 & 1]
            members = THREADS if action == BARRIER else lanes
            together = set().union(*(known[block, t] for t in members))
            for member in members:
                known[block, member] = set(together)
        elif action != SHUFFLE:
            place = (cell, block if shared else None)
            accesses.append((number, action, place, set(known[block, thread])))
            known[block, thread].add(number)
    return any(
        place == other_place and first not in before and (action != other or action == WRITE)
        for (first, action, place, _), (_, other, other_place, before) in itertools.combinations(
            accesses, 2
        )
    )


@pytest.fixture(scope="module")
def verdicts(cucpu, tmp_path_factory):
    program = build(cucpu, PROGRAMS / "scripted_accesses.cu", tmp_path_factory.mktemp("races"))

    def found(scripts):
        text = "".join(
            f"{len(steps)} {shared:d} " + " ".join(map(str, itertools.chain(*steps))) + "\n"
            for steps, shared in scripts
        )
        kinds = [set()]
        for event in run(program, stdin=text).report:
            if event["event"] == "checkpoint":
                kinds.append(set())
            elif event["event"] == "finding":
                kinds[-1].add(event["kind"])
        return zip(scripts, kinds[:-1], strict=True)

    return found


def test_with_barriers_and_whole_warps_the_check_equals_the_model(verdicts):
    rng = random.Random(1)
    scripts = [random_script(rng, [WHOLE_WARP]) for _ in range(3000)]
    assert 1000 < sum(has_race(*script) for script in scripts) < 2000
    for script, kinds in verdicts(scripts):
        assert kinds == ({"race"} if has_race(*script) else set()), script


def test_with_parts_of_warps_the_check_is_never_wrong_and_rarely_misses(verdicts):
    """A cell remembers two readers and one atomic, which overlapping masks can outwit."""
    rng = random.Random(2)
    scripts = [random_script(rng, [0b11, 0b110, 0b1100, 0b111, WHOLE_WARP]) for _ in range(3000)]
    outcomes = Counter((has_race(*script), bool(kinds)) for script, kinds in verdicts(scripts))
    assert outcomes[False, True] == 0
    assert outcomes[True, False] <= 2 < 1000 < outcomes[True, True]
