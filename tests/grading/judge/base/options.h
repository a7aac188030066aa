// The judge's command line. Meson supplies what describes the lab; a caller adds the rest.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace grading {

struct Options {
  std::filesystem::path lab;                    // --lab=labs/NN_name
  std::string backend;                          // --backend=cpu|gpu
  std::string compiler;                         // --compiler=build/compile-cpu
  std::vector<std::string> flags;               // --flag=-lcublas, repeated
  std::string runner;                           // --runner=the runner's main program, compiled
  std::map<std::string, std::string> adapters;  // --file=matmul.cu=its adapter, compiled
  int least_capability = 0;                     // --capability=75
  int most_capability = 9999;                   // --capability=90a, which means 90 alone
  std::string ask_nvcc;                         // --ask-nvcc=build/common/nvcc/ask-nvcc
  std::vector<std::string> nvcc_flags;          // --nvcc-flag=-Icommon/include, repeated
  std::vector<std::string> check_flags;         // --check-flag=-DX, repeated: for both compilers
  bool counts_branches = false;                 // --count-branches: for the CPU back end's compiler

  std::string nvcc;        // --nvcc=PATH, to compile beside the CPU back end; none by default
  std::string nvcc_cache;  // --nvcc-cache=DIR, which student code must not be able to write to
  std::filesystem::path source;      // --source=DIR; the lab's own folder by default
  std::filesystem::path scratch;     // --scratch=DIR, an empty folder; a temporary one by default
  std::vector<std::string> confine;  // --confine=WORD, repeated: goes before compiler and runner
  bool forbids_network = false;      // --no-network: no process can make a socket
  std::set<int> stages;              // --stage=N, repeated; all by default
  int last_stage = 0;                // --last-stage=N: lab.toml's, which no check may be past
  bool expects_hidden = false;       // --expect-hidden: the lab has a file of hidden checks
  bool is_without_hidden = false;    // --without-hidden: as in a handout, which lacks them
  std::uint64_t seed = 1;            // --seed=N
  int cpu_seconds = 10;              // --seconds=N of processor time for one call
  std::uint64_t memory_mb = 4096;    // --memory-mb=N for the compiler and a CPU runner
  bool sweep = false;                // --sweep: the lab's wide sweep, in place of its stages
  bool stops_at_failure = false;     // --first-failure: leave out the stages after it
  bool json = false;                 // --json

  bool on_cpu() const { return backend == "cpu"; }
};

// Throws std::invalid_argument.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace grading
