#include "session.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <utility>

#include "base/failure_handler.h"
#include "base/text.h"

namespace grading {
namespace {

Session* current = nullptr;

void record_and_end_check(const Failure& failure) {
  if (session().is_attempting()) return;
  session().record(failure);
  FAIL("the session holds the failure");
}

}  // namespace

Session& session() { return *current; }

Session::Session(const Options& options) : options_(options) {
  current = this;
  failure_handler = record_and_end_check;
  if (!options.stages.empty()) return;
  for (const auto& [file, adapter] : options.adapters) build(file);
}

Session::~Session() {
  failure_handler = nullptr;
  current = nullptr;
}

Build& Session::build(const std::string& file) {
  return builds_.try_emplace(file, options_, file).first->second;
}

void Session::begin_stage(StageVerdict so_far) {
  stage_ = std::move(so_far);
  abandoned_ = nullptr;
  file_ = options_.adapters.begin()->first;
}

StageVerdict Session::end_stage() {
  if (runner_ && !has_failed()) {
    for (const Finding& warning : runner_->warnings()) stage_.warnings.push_back(warning);
  }
  runner_.reset();
  return std::move(stage_);
}

void Session::apply_nvcc_verdicts(std::vector<StageVerdict>& stages) {
  for (StageVerdict& stage : stages) {
    std::set<std::string> files;
    for (const StageVerdict& start : starts_) {
      if (start.number != stage.number || !files.insert(start.file).second) continue;
      if (std::optional<Failure> refusal = build(start.file).late_refusal()) {
        stage = start;
        stage.status = Status::kFailed;
        stage.failure = std::move(refusal);
        break;
      }
      for (const Finding& warning : build(start.file).warnings()) stage.warnings.push_back(warning);
    }
  }
}

std::optional<Finding> Session::worst_waste() const {
  std::string tables;
  for (const auto& [file, build] : builds_) tables += build.kernel_table();
  return waste_.worst(tables);
}

void Session::begin_check(const std::string& name) {
  check_ = name;
  stage_.shape.clear();
  const std::string key = text(options_.seed, " ", name);
  std::seed_seq seeds(key.begin(), key.end());
  random_engine().seed(seeds);
}

void Session::end_check() {
  if (!has_failed() && !abandoned_) stage_.passed_checks.push_back(check_);
}

void Session::rethrow_if_abandoned() const {
  if (abandoned_) std::rethrow_exception(abandoned_);
}

void Session::record(Failure failure) {
  if (has_failed()) return;
  if (runner_) {
    stage_.output = last_lines(runner_->output(), 10);
    // A read of uninitialized memory is only a warning while the result is right. Of a wrong
    // result it is the likeliest cause, unless the values point to another.
    const auto& warnings = runner_->warnings();
    const auto read = std::find_if(warnings.rbegin(), warnings.rend(), [](const Finding& finding) {
      return finding.kind == "uninitialized";
    });
    const Finding& first = failure.findings.front();
    const bool has_faulted = first.message.find("cudaErrorLaunchFailure") != std::string::npos;
    const bool has_strayed = first.kind == "cuda-error" &&
                             first.message.find("cudaErrorIllegalAddress") != std::string::npos;
    const bool is_unexplained = first.kind == "wrong-result" && !failure.is_diagnosed;
    if (read != warnings.rend() && has_faulted) {
      failure.findings = {*read};  // As when a barrier has had no init.
      failure.findings.front().is_error = true;
    } else if (read != warnings.rend() && (is_unexplained || has_strayed)) {
      failure.findings.insert(failure.findings.begin(), *read)->is_error = true;
    }
  }
  stage_.status = Status::kFailed;
  stage_.failure = std::move(failure);
  stage_.failed_check = check_;
  stage_.file = file_;
}

std::optional<Failure> Session::attempt(const std::function<void()>& action) {
  struct Restore {
    bool& flag;
    bool before;
    ~Restore() { flag = before; }
  } restore{is_attempting_, std::exchange(is_attempting_, true)};
  try {
    action();
  } catch (const Failure& failure) {
    return failure;
  }
  return {};
}

Runner& Session::runner(const std::string& file) {
  rethrow_if_abandoned();
  const bool is_running = runner_ && (file.empty() || file == file_);
  return is_running ? *runner_ : restart(file, {});
}

Runner& Session::restart(const std::string& file, const std::vector<std::string>& environment,
                         const std::string& machine) {
  rethrow_if_abandoned();
  runner_.reset();
  environment_ = environment;
  machine_ = machine;
  if (!file.empty()) file_ = file;
  starts_.push_back({.number = stage_.number,
                     .passed_checks = stage_.passed_checks,
                     .file = file_,
                     .failed_check = check_});
  runner_ = std::make_unique<Runner>(options_, build(file_), environment, [this](const Log& log) {
    waste_.add(log);
    for (const Event& launch : log.launches()) stage_.kernels.insert(launch.name);
  });
  const std::string device = runner_->greet();
  if (environment.empty()) device_ = device;
  return *runner_;
}

}  // namespace grading
