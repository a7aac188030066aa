"""What to call a cause in the class report. tests/course/test_causes.py tries real verdicts."""

# For each kind, patterns in a finding's message and notes. The first that is found counts.
OF_PHRASES = {
    "race": {
        "barrier after the (writes|atomic updates) is missing": (
            "No barrier after the writes: shared memory is read before it is complete"
        ),
        "barrier after the reads is missing": (
            "No barrier after the reads: shared memory is written again while it is in use"
        ),
        "wait covers only the thread's own": "No barrier after the wait for asynchronous copies",
        "each turn of this loop needs|in every turn of their loop": "No barrier in a loop's steps",
        "volatile works only|need not move in step": "A warp's lanes are taken to move in step",
        "overwrites what other threads still read": "One line reads and overwrites a shared array",
        "without __shared__": "A thread's own variable is declared __shared__",
        "inside the kernel that": "The result is cleared inside the kernel that adds to it",
        "updates get lost|use atomicAdd": "Threads update one element without atomics",
        "for their own|of (its|their) own": "Two threads take the same element for their own",
        "across blocks|second (kernel|array)": "Blocks depend on each other inside one kernel",
    },
    "out-of-bounds": {
        "one too far": "A bound is off by one: <= for <",
        "sizeof": "A size counts elements where it should count bytes",
        "third argument": "The launch gives too little dynamic shared memory",
        "into the padding": "A write into the padding of {array}: width and stride are confused",
        r"exchange \|\| and &&": "A guard has || for &&, or && for ||",
        "nothing keeps|check the guard|guard it": "No guard on a {access} at the edge of {array}",
        "step from one of its rows|elements apart|step by|row's length": (
            "The rows of {array} are indexed with the wrong length"
        ),
        "this tests? |does not stop it": "The guard on a {access} of {array} tests the wrong thing",
        "leading dimension": "A library call's sizes or leading dimensions do not fit {array}",
        "WMMA always": "A whole WMMA tile is moved at the edge of a matrix",
        "a TMA store also overwrites": "A TMA store crosses the right edge",
        "uses the index": "An index lies outside an array of fixed size, such as a tile",
        "^the host": "The host goes past the end of an array",
    },
    "uninitialized": {
        "have returned": "Spare threads return early, and leave their part of a tile unfilled",
        "this load fills other": "A load skips part of a tile, where it should store 0",
        "shared memory starts as junk": "Shared memory is read where nothing was written",
        "new variables and arrays|adds to its sums": "A sum or variable gets no first value",
        "new memory holds junk": "New memory in {array} is read or added to before it is set",
    },
    "missing-sync": {
        "uncommitted|no new group was committed": "Asynchronous copies are never committed",
        "may stay unfinished": "A wait leaves too many groups of copies in flight",
        "asynchronous copy may still": "A tile is read before the wait for its copy",
        "TMA load may still": "A tile is read before the wait for its TMA load",
        "wgmma may still be adding": "Sums are read before the wait for their wgmma",
        "releases a buffer|the release lets": "A buffer is released before its readers are done",
        "a phase of this barrier ends after": "A barrier is set up for the wrong count of arrivals",
        "TMA store may still": "A box is written while a TMA store still reads it",
        "proxy fence": "No proxy fence before TMA or wgmma reads what threads wrote",
        "in another stream": "Two streams use one buffer, with nothing to order them",
        "returns while": "The function returns while the GPU is still at work",
    },
    "host-pointer-on-device": {
        "stored in a struct": "A struct is copied to the device, but not what it points to",
    },
    "bad-copy": {
        "sizeof is missing": "A size counts elements where it should count bytes",
        "the call covers": "A copy's size does not fit its array",
    },
    "bad-launch": {
        "threads, and the limit": "A block has too many threads",
        "no blocks": "A grid has no blocks, as when its size is rounded down",
    },
    "misaligned": {
        "shared tile|steps of 16 bytes": "A tile's padding or column misaligns a wide access",
    },
    "hang": {
        "announce exactly": "A barrier is told to expect the wrong number of bytes",
        "the parity must change": "A wait asks for the wrong phase of its barrier",
    },
    "leak": {"allocated here are never freed": "Device memory is never freed"},
    "wrong-result": {
        "the last (tile along K|term) was dropped": "The last tile along K is dropped",
        "set afresh inside the loop": "The sum starts afresh in each tile",
        "the loop along K advances by": "The loop along K advances by less than a step covers",
        "the edge was never written": "The threads do not cover the whole result",
    },
    "compile-error": {
        "was not declared|undeclared|is undefined": "Does not compile: a name is not declared",
        """expected (an? |. ?,. or )?['‘"];|expected (initializer|.,. or .;.)""": (
            "Does not compile: a semicolon is missing"
        ),
        "function-definition is not allowed|at end of input|expected declaration before": (
            "Does not compile: the braces do not match"
        ),
        "too (few|many) arguments|no matching function": (
            "Does not compile: a call has the wrong arguments"
        ),
        "as text pasted from": "Does not compile: odd characters were pasted from a page or PDF",
        "does not define": "Does not compile: a function of the starter is gone or changed",
        "calling a .*__host__ function": "Does not compile: a kernel calls a host function",
    },
}

# For a finding with none of those. A kind that is not here is titled by its own message.
OF_KINDS = {
    "race": "A race: two accesses with nothing to order them",
    "out-of-bounds": "A {access} outside {array}",
    "uninitialized": "A value is used that was never set",
    "stale-tile": "A guard skips a tile's store, which keeps an earlier tile's value",
    "barrier-divergence": "A barrier or warp call that only some threads reach",
    "missing-sync": "Data is used before the work on it has ended",
    "host-pointer-on-device": "A kernel is given a pointer to host memory",
    "device-pointer-on-host": "The host uses a pointer to device memory",
    "bad-copy": "A copy has the wrong direction or pointers",
    "bad-call": "A call to CUDA has a bad argument",
    "bad-library-call": "A call to a library has a bad argument",
    "bad-texture": "A texture is set up or read wrongly",
    "bad-launch": "A launch is refused",
    "bad-free": "Memory is freed twice, or with the wrong function",
    "misaligned": "A wide access is not aligned",
    "use-after-free": "Memory is used after it is freed",
    "hang": "A loop or a wait never ends",
    "crash": "The program crashes",
}
