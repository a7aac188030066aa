#include "stages.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <functional>
#include <optional>
#include <set>
#include <sstream>
#include <utility>
#include <vector>

#include "base/text.h"
#include "gaps.h"
#include "session.h"

namespace grading {
namespace {

// A check is hidden by standing in this folder, of the workbook or of an instructor's own.
constexpr const char* kHiddenFolder = "tests/grading/hidden/";

enum class Part { kVisible, kHidden };

struct ListedCheck {
  std::string name;
  std::string suite;  // "2 any", "2 cpu", "2 gpu": see stage().
  bool is_hidden;

  int stage() const { return std::stoi(suite); }
};

// A hidden check says so in its name, and so wherever it is listed.
ListedCheck listed(const doctest::TestCaseData& check) {
  const bool is_hidden = std::strstr(check.m_file.c_str(), kHiddenFolder) != nullptr;
  return {text(check.m_name, is_hidden ? " (hidden)" : ""), check.m_test_suite, is_hidden};
}

// doctest makes the reporter itself, so what it learns is kept out here.
std::vector<ListedCheck> all_checks;
std::optional<BrokenSetup> broken_set_up;  // The first that a check threw.

// Inside a REQUIRE, doctest takes any exception for a false condition, which would blame the
// student. Only a translator is shown the exception itself.
REGISTER_EXCEPTION_TRANSLATOR(const BrokenSetup& problem) {
  if (!broken_set_up) broken_set_up = problem;
  return problem.what();
}

class Reporter : public doctest::IReporter {
 public:
  explicit Reporter(const doctest::ContextOptions& /*options*/) {}

  void report_query(const doctest::QueryData& query) override {
    for (unsigned i = 0; i < query.num_data; ++i) all_checks.push_back(listed(*query.data[i]));
  }
  void test_case_start(const doctest::TestCaseData& check) override {
    session().begin_check(listed(check).name);
  }
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {
    session().end_check();
  }
  // doctest calls this from inside its catch block.
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {
    session().abandon_stage(std::current_exception());
  }
  // REQUIRE_MESSAGE's text is for the student; a bare assertion shows its values.
  void log_assert(const doctest::AssertData& assertion) override {
    if (!assertion.m_failed) return;
    std::ostringstream message;
    if (const int contexts = get_num_active_contexts(); contexts > 0) {
      get_active_contexts()[contexts - 1]->stringify(&message);
    } else {
      message << assertion.m_expr << " is false: " << assertion.m_decomp;
    }
    session().record({.findings = {{"wrong-result", {}, message.str()}}});
  }
  void log_message(const doctest::MessageData& message) override {
    if ((message.m_severity & doctest::assertType::is_warn) != 0) return;
    session().record({.findings = {{"wrong-result", {}, message.m_string.c_str()}}});
  }

  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*check*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*check*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
};

REGISTER_REPORTER("judge", 0, Reporter);

void run_doctest(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--reporters=judge", "--abort-after=1", "--no-breaks=true"});
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  doctest::Context(static_cast<int>(words.size()), words.data()).run();
}

// A check that no stage would run is a mistake, which must not pass for a pass.
void require_a_stage(const Options& options, const ListedCheck& check) {
  const std::string subject =
      text("the check \"", check.name, "\" of ", options.lab.filename().string());
  if (check.suite.empty()) throw BrokenSetup(subject + " lacks its * stage(N)");
  if (check.stage() == kSweepStage && !check.is_hidden) return;
  if (check.stage() < 1 || (options.last_stage != 0 && check.stage() > options.last_stage)) {
    throw BrokenSetup(text(subject, " is in stage ", check.stage(), ", which its lab.toml lacks"));
  }
}

void list_checks(const Options& options) {
  run_doctest({"--list-test-cases"});
  for (const ListedCheck& check : all_checks) require_a_stage(options, check);
  if (options.expects_hidden && std::ranges::none_of(all_checks, &ListedCheck::is_hidden)) {
    throw BrokenSetup(
        text(kHiddenFolder, options.lab.filename().string(), ".cpp has no TEST_CASE"));
  }
  if (options.is_without_hidden) std::erase_if(all_checks, std::mem_fn(&ListedCheck::is_hidden));
}

std::vector<std::string> hidden_checks_of(int stage) {
  std::vector<std::string> names;
  for (const ListedCheck& check : all_checks) {
    if (check.stage() == stage && check.is_hidden) names.push_back(check.name);
  }
  return names;
}

std::set<int> stages_to_run(const Options& options) {
  std::set<int> numbers;
  for (const ListedCheck& check : all_checks) numbers.insert(check.stage());
  const bool has_sweep = numbers.erase(kSweepStage) > 0;
  if (options.sweep && has_sweep) return {kSweepStage};
  if (options.is_without_hidden) {
    for (int number = 1; number <= options.last_stage; ++number) numbers.insert(number);
  }
  for (const int wanted : options.stages) {
    if (!numbers.contains(wanted))
      throw std::invalid_argument(text("stage ", wanted, " has no check"));
  }
  return options.stages.empty() ? numbers : options.stages;
}

bool is_not_started(const Options& options, const StageVerdict& stage) {
  const std::string kind = stage.failure->findings.front().kind;
  if (kind == "compile-error" || kind == "missing-file") return false;
  const std::string work = read_file(options.source / stage.file);
  // Work may have begun on an earlier starter. Each of those has a folder in today's.
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(options.lab / ".starter")) {
    const bool is_starter = entry.path().filename() == stage.file;
    if (is_starter && is_untouched(read_file(entry.path()), work, stage.number)) return true;
  }
  return false;
}

StageVerdict run_part(const Options& options, StageVerdict so_far, Part part) {
  const int number = so_far.number;
  session().begin_stage(std::move(so_far));
  run_doctest(
      {text("--test-suite=", number, " any,", number, " ", options.backend),
       text("--source-file", part == Part::kHidden ? "" : "-exclude", "=*", kHiddenFolder, "*"),
       "--case-sensitive=true"});
  StageVerdict stage = session().end_stage();
  if (broken_set_up) throw BrokenSetup(*broken_set_up);

  if (stage.failure) {
    if (is_not_started(options, stage)) stage.status = Status::kNotStarted;
    return stage;
  }
  try {
    session().rethrow_if_abandoned();
  } catch (const NotRun& reason) {
    stage.status = Status::kNotRun;
    stage.reason = reason.what();
  }
  return stage;
}

// That no check has failed is no pass, if the ones that matter were not run.
void withhold_unearned_pass(const Options& options, StageVerdict& stage) {
  if (stage.status != Status::kPassed) return;
  const auto is_its_own = [&](const ListedCheck& check) { return check.stage() == stage.number; };
  const auto is_for_the_cpu = [&](const ListedCheck& check) {
    return check.suite == text(stage.number, " cpu");
  };
  if (std::ranges::none_of(all_checks, is_its_own)) {
    stage.is_only_hidden = true;
    stage.reason = "only your instructor's hidden checks can judge this stage";
  } else if (!options.on_cpu() && std::ranges::any_of(all_checks, is_for_the_cpu)) {
    stage.needs_cpu_backend = true;
    stage.reason = text("only the CPU back end can judge technique",
                        stage.passed_checks.empty() ? "" : "; the other checks passed");
  } else if (stage.passed_checks.empty()) {
    stage.reason = "this stage needs a GPU";
  }
  if (!stage.reason.empty()) stage.status = Status::kNotRun;
}

// Every stage's visible checks come first, so that they go exactly as they do in a handout.
std::vector<StageVerdict> run_parts(const Options& options, const std::set<int>& numbers) {
  std::vector<StageVerdict> stages;
  for (const int number : numbers) {
    stages.push_back(run_part(options, {.number = number}, Part::kVisible));
    if (options.stops_at_failure && stages.back().failure) break;
  }
  for (std::size_t i = 0; i < stages.size(); ++i) {
    StageVerdict& stage = stages[i];
    if (stage.status == Status::kPassed && !hidden_checks_of(stage.number).empty()) {
      stage = run_part(options, stage, Part::kHidden);
    }
    withhold_unearned_pass(options, stage);
    if (options.stops_at_failure && stage.failure) stages.resize(i + 1);
  }
  return stages;
}

}  // namespace

Verdict run_stages(const Options& options) {
  Verdict verdict{.lab = options.lab.filename(), .backend = options.backend, .seed = options.seed};
  try {
    list_checks(options);
  } catch (const BrokenSetup& problem) {
    verdict.broken = problem.what();
    return verdict;
  }
  const std::set<int> numbers = stages_to_run(options);
  try {
    Session session(options);
    verdict.stages = run_parts(options, numbers);
    session.apply_nvcc_verdicts(verdict.stages);
    for (StageVerdict& stage : verdict.stages) {
      stage.hidden_checks = hidden_checks_of(stage.number);
    }
    const auto has_failed = [](const StageVerdict& stage) { return stage.failure.has_value(); };
    if (std::ranges::none_of(verdict.stages, has_failed)) verdict.waste = session.worst_waste();
    verdict.device = session.device();
    verdict.seen_by_nvcc = !options.on_cpu() || !options.nvcc.empty();
  } catch (const std::exception& problem) {
    verdict.broken = problem.what();
    verdict.stages.clear();
  }
  return verdict;
}

}  // namespace grading
