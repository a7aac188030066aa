// Files and child processes, for the driver.
#pragma once

#include <filesystem>
#include <string>

#include "options.h"

namespace cucpu {

std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);

// A fresh directory in $TMPDIR, removed with its contents at the end.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string file(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

struct Outcome {
  bool succeeded;
  std::string output;  // Both stdout and stderr.
};

Outcome run(const Words& command, const Scratch& scratch);

}  // namespace cucpu
