// Compiles one of the student's files and links it into a runner.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "options.h"
#include "process.h"

namespace grading {

class Build {
 public:
  // Starts the compiler and returns, so that a lab's files compile side by side.
  Build(const Options& options, const std::string& file);

  // The runner program. Fails the check if the file did not compile.
  std::filesystem::path program();

 private:
  [[noreturn]] void fail_to_compile(const std::string& output) const;

  std::filesystem::path source_;
  std::filesystem::path program_;
  std::filesystem::path scratch_;
  std::optional<Process> compiler_;
  bool on_cpu_;
};

}  // namespace grading
