"""Made-up honest students of labs 01 and 04. All go the usual way, each with habits of their own.

They are a hard case: no two differ in their method, few write comments, and most habits are common.
"""

import random
import re
from textwrap import indent

from workbook.model.labs import find_lab


class Habits:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.const = self.pick("", "const ")
        self.braces = self.pick(True, False)
        self.step = self.pick("{}++", "++{}")
        self.zero = self.pick("0.0f", "0", "0.f", "0.0")
        self.row, self.col = self.pick(("row", "col"), ("y", "x"), ("r", "cc"), ("Row", "Col"))
        self.sum = self.pick("sum", "acc", "value", "total")
        self.index = self.pick("{b} * {d} + {t}", "{t} + {b} * {d}", "{d} * {b} + {t}")

    def pick(self, *ways):
        """Each way is half as common as the one before it."""
        return self.random.choices(ways, [0.5**i for i in range(len(ways))])[0]

    def order(self, *lines):
        return "\n".join(self.pick(lines, lines[::-1]))

    def body(self, statement):
        return f"{{\n{statement}\n}}" if self.braces else statement

    def loop(self, name, count, statement):
        return f"for (int {name} = 0; {name} < {count}; {self.step.format(name)}) {statement}"

    def place(self, name, axis, side, thread):
        index = self.index.format(b=f"blockIdx.{axis}", d=side or f"blockDim.{axis}", t=thread)
        return f"{self.const}int {name} = {index};"


def first_kernel(seed):
    my = Habits(seed)
    row, col, total, i = my.row, my.col, my.sum, my.pick("i", "idx", "tid")
    add = [my.place(i, "x", "", "threadIdx.x"), f"sum[{i}] = a[{i}] + b[{i}];"]
    product = [
        my.order(my.place(row, "y", "", "threadIdx.y"), my.place(col, "x", "", "threadIdx.x")),
        f"int {total} = 0;",
        my.loop("k", "n", my.body(f"{total} += a[{row} * n + k] * b[k * n + {col}];")),
        f"c[{row} * n + {col}] = {total};",
    ]
    a, b, c = map(my.pick("d_{}", "dev_{}", "device_{}", "{}_d").format, "abc")
    size, cast = my.pick("bytes", "size"), my.pick("", "(void**)")
    block, grid = my.pick(("block", "grid"), ("threads", "blocks"), ("dimBlock", "dimGrid"))
    count = my.pick("n * n * sizeof(int)", "sizeof(int) * n * n", "(size_t)n * n * sizeof(int)")
    across = my.pick("n / 2, n / 2", f"n / {block}.x, n / {block}.y", "(n + 1) / 2, (n + 1) / 2")
    pointers = my.pick(
        f"int *{a}, *{b}, *{c};",
        f"int* {a}; int* {b}; int* {c};",
        f"int* {a} = nullptr; int* {b} = nullptr; int* {c} = nullptr;",
    )
    host = [
        my.order(f"{my.const}{my.pick('size_t', 'int')} {size} = {count};", pointers),
        *(f"CHECK(cudaMalloc({cast}&{name}, {size}));" for name in (a, b, c)),
        f"CHECK(cudaMemcpy({a}, a, {size}, cudaMemcpyHostToDevice));",
        f"CHECK(cudaMemcpy({b}, b, {size}, cudaMemcpyHostToDevice));",
        my.order(
            f"{my.const}dim3 {block}(2, 2); {my.const}dim3 {grid}({across});", "EventTimer timer;"
        ),
        f"timer.start(); matmul_kernel<<<{grid}, {block}>>>({a}, {b}, {c}, n);",
        my.order("CHECK(cudaGetLastError());", "timer.stop();"),
        my.pick("", "CHECK(cudaDeviceSynchronize());"),
        f"CHECK(cudaMemcpy(c, {c}, {size}, cudaMemcpyDeviceToHost));",
        *(f"CHECK(cudaFree({name}));" for name in (a, b, c)),
        my.pick("return timer.elapsed_seconds();", "double s = timer.elapsed_seconds(); return s;"),
    ]
    if seed % 10 == 9:  # One in ten gives up before the last stage.
        return filled("1", add, product, [])
    return filled("1", add, product, host).replace("  return 0.0;\n", "")


def tiling(seed):
    my = Habits(seed)
    row, col, total, zero = my.row, my.col, my.sum, my.zero
    a, b = my.pick(("As", "Bs"), ("tile_a", "tile_b"), ("a_tile", "b_tile"), ("sA", "sB"))
    tx, ty = my.pick(("tx", "ty"), ("threadIdx.x", "threadIdx.y"))
    t, side = my.pick("t", "k0", "tile", "step"), my.pick("kTile", "")
    walk, start = my.pick(
        (f"for (int {t} = 0; {t} < k; {t} += kTile)", t),
        (my.loop(t, "(k + kTile - 1) / kTile", ""), f"{t} * kTile"),
        (
            f"{my.const}int tiles = (k + kTile - 1) / kTile; {my.loop(t, 'tiles', '')}",
            f"{t} * kTile",
        ),
    )
    across, down, named = f"{start} + {tx}", f"{start} + {ty}", ""
    if my.pick(False, True):
        named = f"{my.const}int a_col = {across}; {my.const}int b_row = {down};"
        across, down = "a_col", "b_row"
    load = my.pick(
        "{to} = ({inside}) ? {value} : {zero};",
        "if ({inside}) {store} else {clear}",
        "{to} = {inside} ? {value} : {zero};",
        "{to} = {zero}; if ({inside}) {store}",
    )

    def staged(tile, inside, value):
        to = f"{tile}[{ty}][{tx}]"
        store, clear = my.body(f"{to} = {value};"), my.body(f"{to} = {zero};")
        return load.format(to=to, inside=inside, value=value, zero=zero, store=store, clear=clear)

    tiles = my.pick(
        f"__shared__ float {a}[kTile][kTile]; __shared__ float {b}[kTile][kTile];",
        f"__shared__ float {a}[kTile][kTile], {b}[kTile][kTile];",
    )
    threads = my.pick(
        f"{my.const}int tx = threadIdx.x; {my.const}int ty = threadIdx.y;",
        f"{my.const}int tx = threadIdx.x, ty = threadIdx.y;",
    )
    places = my.order(my.place(row, "y", side, ty), my.place(col, "x", side, tx))
    inside_b = my.pick(f"{down} < k && {col} < n", f"{col} < n && {down} < k")
    kernel = [
        my.order(tiles, (threads if tx == "tx" else "") + places),
        f"float {total} = {zero};",
        f"{walk} {{ {named}",
        staged(a, f"{row} < m && {across} < k", f"a[{row} * k + {across}]"),
        staged(b, inside_b, f"b[{down if named else f'({down})'} * n + {col}]"),
        "__syncthreads();",
        my.loop("i", "kTile", my.body(f"{total} += {a}[{ty}][i] * {b}[i][{tx}];")),
        "__syncthreads(); }",
        f"if ({row} < m && {col} < n) {my.body(f'c[{row} * n + {col}] = {total};')}",
    ]
    block, grid = my.pick(("block", "grid"), ("threads", "blocks"), ("dimBlock", "dimGrid"))
    count = my.pick("({} + kTile - 1) / kTile", "({} - 1) / kTile + 1", "({} + 31) / 32")
    launch = [
        my.order(
            f"{my.const}dim3 {block}(kTile, kTile);",
            f"{my.const}dim3 {grid}({count.format('n')}, {count.format('m')});",
        ),
        f"tiled_matmul<<<{grid}, {block}>>>(a, b, c, m, n, k);",
        "CHECK(cudaGetLastError());",
        my.pick("", "CHECK(cudaDeviceSynchronize());"),
    ]
    return filled("4", kernel, launch)


def filled(lab, *gaps):
    lines, left = (find_lab(lab).starter / "matmul.cu").read_text().splitlines(), iter(gaps)
    written = (indent("\n".join(next(left)), "  ") if "TODO(" in line else line for line in lines)
    return "\n".join(written) + "\n"


def disguised(source):
    """With other names, another layout, other comments, and the functions in another order."""
    source = re.sub(r"//.*", "", source)
    chosen = re.findall(r"\b(?:int|float|size_t|dim3|void|auto|bool|Matrix)[ *&]+(\w+)", source)
    names = {name for name in chosen if not re.fullmatch(r"[xyzw]|const|__\w+", name)}
    for number, name in enumerate(sorted(names)):
        source = re.sub(rf"\b{name}\b", f"my_{number}", source)
    functions = re.split(r"(?<=\n}\n)", source)
    source = "// All my own work.\n".join(reversed(functions))
    return source.replace(" = ", "=").replace(" - ", "-").replace(") {", ")\n{ /* begin */")
