// A check's name is a requirement. Put the smallest case first: a stage stops at its first failure.
#include "cases.h"
#include "checks.h"
#include "simulation.h"
#include "sweep.h"

using namespace grading;

namespace {

const ProductCheck expect_product;           // Calls matmul(Matrix, Matrix, Matrix).
const Subject matmul{runs(expect_product)};  // It takes any sizes, strides and offsets.

// Technique is judged by the CPU back end's log, never by the code's text.
void expect_small_grid(int sms, const Product& product) {
  simulate_sms(sms);
  const Log log = expect_product(product).call.log;
  for (const Event& launch : log.launches()) {
    expect_at_most({"blocks for each SM", launch.blocks() / sms, launch.place}, 4,
                   "launch at most most_blocks(), and let each thread take several elements");
  }
}

}  // namespace

TEST_CASE("a small product is right" * stage(1)) { expect_product({.m = 2, .n = 3, .k = 4}); }

TEST_CASE("any shape, alignment and data is right" * stage(1)) { expect_any_case(matmul); }

TEST_CASE("a large product is right" * stage(1, Only::kGpu)) {
  expect_product({.m = 1025, .n = 2047, .k = 129, .data = Data::kReals});
}

TEST_CASE("four blocks for each SM cover a larger result" * stage(2, Only::kCpu)) {
  expect_small_grid(1, {.m = 67, .n = 71, .k = 3});
  expect_small_grid(2, {.m = 131, .n = 67, .k = 2, .c = {.padding = 3}});
}

// This one earns no points. `workbook mutate` runs it, to find what the others miss.
TEST_CASE("any product is right" * sweep()) {
  sweep_over(matmul, {.cases = 40, .most_work = 2e5, .varies_sms = true});
}
