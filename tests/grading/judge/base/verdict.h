// The judge's result. docs/architecture.md describes its JSON form.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "failure.h"

namespace grading {

enum class Status { kPassed, kFailed, kNotStarted, kNotRun };

struct StageVerdict {
  int number = 0;
  Status status = Status::kPassed;
  std::string reason = {};         // Why it was not run.
  bool needs_cpu_backend = false;  // That is the only reason: all that a GPU can check has passed.
  bool is_only_hidden = false;     // It has no checks but hidden ones, and those were not at hand.
  std::vector<std::string> passed_checks = {};
  std::vector<std::string> hidden_checks =
      {};  // All that it has, whether or not they were reached.
  std::vector<Finding> warnings = {};
  std::set<std::string> kernels = {};  // Those that its checks launched.

  std::optional<Failure> failure = {};
  std::string file = {};  // The student's file that failed.
  std::string failed_check = {};
  std::string shape = {};
  std::string output = {};  // The end of what the student's code printed.
};

struct Verdict {
  std::string lab;
  std::string backend;
  std::string device = {};
  std::uint64_t seed = 0;
  bool seen_by_nvcc = false;
  std::string broken = {};  // If it is not empty, there are no stages.
  std::vector<StageVerdict> stages = {};
  std::optional<Finding> waste = {};  // Only if no stage has failed. It costs no points.
};

const char* name_of(Status status);
std::string to_text(const Failure& failure);
std::string to_text(const Verdict& verdict);
std::string to_json(const Verdict& verdict);

// 0 passed, 1 failed, 3 broken; 77, which Meson shows as a skip, if no stage could be run.
int exit_status(const Verdict& verdict);

}  // namespace grading
