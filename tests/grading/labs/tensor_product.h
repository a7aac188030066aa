// The checks that labs 12 to 14 share.
#pragma once

#include <iomanip>
#include <string>

#include "checks.h"
#include "race_result.h"

namespace grading {

inline Call call_matmul_tile(const Operand& a, const Operand& b, const Operand& c) {
  return runner().call("matmul_tile", a.matrix(), b.matrix(), c.matrix());
}

struct SpeedFloor {
  double percent_of_cublas;
  double error_over_cublas;  // How many times cuBLAS's error the timed product may have.
  std::string cure;
};

inline void expect_speed(const Product& shape, const SpeedFloor& floor) {
  runner();  // A file that does not compile has no failing shape.
  describe_case(text("M=", shape.m, " N=", shape.n, " K=", shape.k));
  const auto race = runner().call("race_cublas", shape.m, shape.n, shape.k).result<RaceResult>();
  REQUIRE_MESSAGE(race.error <= floor.error_over_cublas * race.cublas_error,
                  text(std::setprecision(2), "the relative error of c is ", race.error,
                       ", where cuBLAS has ", race.cublas_error));
  expect_at_least({"speed in percent of cuBLAS", 100 * race.share_of_cublas, {}},
                  floor.percent_of_cublas, floor.cure);
}

}  // namespace grading
