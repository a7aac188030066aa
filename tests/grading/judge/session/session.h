// The state that the checks of one run share: builds, runners, random numbers and the outcome.
#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "base/options.h"
#include "base/verdict.h"
#include "link/build.h"
#include "link/runner_link.h"
#include "numbers/random_engine.h"
#include "waste.h"

namespace grading {

class Session {
 public:
  explicit Session(const Options& options);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // Each stage has a process of its own, so a crash in one leaves the others to run.
  // Its hidden checks have another, and add to the verdict of its visible ones.
  void begin_stage(StageVerdict so_far);
  StageVerdict end_stage();
  // The stages have run while nvcc was at work. This waits for it, and corrects their verdicts.
  void apply_nvcc_verdicts(std::vector<StageVerdict>& stages);

  // Of all that the stages have run. Only after apply_nvcc_verdicts().
  std::optional<Finding> worst_waste() const;

  // A check's data depends only on the seed and its name, so `--stage` repeats a failure.
  void begin_check(const std::string& name);
  void end_check();
  void record(Failure failure);

  // While `action` runs, fail() throws its Failure, and nothing is recorded.
  std::optional<Failure> attempt(const std::function<void()>& action);
  bool is_attempting() const { return is_attempting_; }

  // doctest goes on after a check has thrown, so the stage's later checks throw the same again.
  void abandon_stage(std::exception_ptr cause) { abandoned_ = std::move(cause); }
  void rethrow_if_abandoned() const;

  Runner& runner(const std::string& file);
  // `machine` says in words what the environment simulates, and follows each case's description.
  Runner& restart(const std::string& file, const std::vector<std::string>& environment,
                  const std::string& machine = "");
  void restart_as_before() { restart("", std::vector(environment_), std::string(machine_)); }
  void describe_case(const std::string& shape) { stage_.shape = shape + machine_; }
  std::mt19937_64& random() { return random_engine(); }
  const std::string& device() const { return device_; }
  int stage_number() const { return stage_.number; }
  const std::string& check() const { return check_; }
  const Options& options() const { return options_; }

 private:
  Build& build(const std::string& file);
  bool has_failed() const { return stage_.failure.has_value(); }

  const Options& options_;
  std::map<std::string, Build> builds_;
  std::unique_ptr<Runner> runner_;
  std::string file_;
  std::string device_;
  std::string check_;
  std::vector<std::string> environment_;
  std::string machine_;
  bool is_attempting_ = false;
  StageVerdict stage_;
  // The verdict so far, at each start of a runner. If nvcc refuses that runner's file, the stage
  // goes back to there and fails.
  std::vector<StageVerdict> starts_;
  std::exception_ptr abandoned_;
  Waste waste_;
};

Session& session();

}  // namespace grading
