// The main program of every lab's judge: from a source folder, a back end and a seed to a verdict.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string_view>

#include "base/options.h"
#include "link/network.h"
#include "link/process.h"
#include "session/stages.h"
#include "sweep.h"

namespace grading {
namespace {

// Gives the options a temporary scratch folder, unless the caller named one.
class Scratch {
 public:
  explicit Scratch(Options& options) {
    if (!options.scratch.empty()) return;
    std::string name = std::filesystem::temp_directory_path() / "workbook-judge-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw BrokenSetup("cannot make the folder " + name);
    options.scratch = made_ = name;
  }
  ~Scratch() {
    std::error_code ignored;
    if (!made_.empty()) std::filesystem::remove_all(made_, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

 private:
  std::filesystem::path made_;
};

// Any user can read a process's arguments, and so could the student's code.
void wipe_seed(char** arguments) {
  for (; *arguments != nullptr; ++arguments) {
    const std::string_view word = *arguments;
    if (word.starts_with("--seed=")) std::fill_n(*arguments, word.size(), '\0');
  }
}

int judge(const std::vector<std::string>& arguments) {
  Options options = parse_options(arguments);
  const Scratch scratch(options);
  if (options.forbids_network) forbid_sockets();
  if (options.sweep) sweep_around_each_product();
  const Verdict verdict = run_stages(options);
  std::cout << (options.json ? to_json(verdict) : to_text(verdict));
  return exit_status(verdict);
}

}  // namespace
}  // namespace grading

int main(int argc, char** argv) {
  grading::unwind_on_interrupt();
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    grading::wipe_seed(argv);
    return grading::judge(arguments);
  } catch (const grading::Interrupted&) {
    return 130;
  } catch (const std::invalid_argument& mistake) {
    std::cerr << mistake.what() << "\n";
    return 2;
  } catch (const std::exception& problem) {
    std::cerr << problem.what() << "\n";
    return 3;
  }
}
