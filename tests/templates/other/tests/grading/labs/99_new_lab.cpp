// A check's name is a requirement. Put the smallest case first: a stage stops at its first failure.
#include "cases.h"
#include "checks.h"
#include "numbers/data.h"
#include "sweep.h"

using namespace grading;

namespace {

// Runs one case. A Product carries its sizes: a is m x n, and out lies in memory as c does.
Log expect_mirror(const Product& shape) {
  describe_case(text("height ", shape.m, ", width ", shape.n,
                     describe_views({{shape.n, shape.a}, {shape.n, shape.c}}),
                     describe(shape.data)));
  const Table values = random_table(shape.m, shape.n, shape.data);
  const Operand a("a", values, {.layout = shape.a});
  const Operand out("out", shape.m, shape.n, {.layout = shape.c});

  Log log = runner().call("mirror", a.matrix(), out.matrix()).log;

  const auto mirrored = [&](int row, int col) { return values(row, shape.n - 1 - col); };
  out.expect_result(tabulate(shape.m, shape.n, mirrored), log);
  a.expect_unchanged(log);
  const double count = 1.0 * shape.m * shape.n;
  expect_kernels_did_the_work(
      log, {.read_bytes = 4 * count, .written_bytes = 4 * count, .operations = count});
  return log;
}

// It takes two sizes, and any strides and offsets. The cases are fitted to a block's share.
const Subject mirror{.run = expect_mirror, .sizes = Sizes::kTwo, .tile = Tile{2, 256, 1}};

}  // namespace

TEST_CASE("a small matrix is mirrored" * stage(1)) { expect_mirror({.m = 2, .n = 3}); }

TEST_CASE("any shape, alignment and data is right" * stage(1)) { expect_any_case(mirror); }

TEST_CASE("a row may be wider than any block" * stage(1)) { expect_mirror({.m = 2, .n = 1100}); }

TEST_CASE("a large matrix is right" * stage(1, Only::kGpu)) {
  expect_mirror({.m = 2049, .n = 4099});
}

// Technique is judged by the CPU back end's counters, never by the code's text.
TEST_CASE("a warp reads and writes neighbours" * stage(2, Only::kCpu)) {
  expect_coalesced(expect_mirror({.m = 4, .n = 1024}), {kLoads, kStores},
                   "give neighbouring lanes neighbouring columns");
}

// This one earns no points. `workbook mutate` runs it, to find what the others miss.
TEST_CASE("any matrix is right" * sweep()) { sweep_over(mirror, {.cases = 40, .most_work = 2e4}); }
