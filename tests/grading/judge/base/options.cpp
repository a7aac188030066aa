#include "options.h"

#include <functional>
#include <stdexcept>
#include <utility>

namespace grading {
namespace {

std::pair<std::string, std::string> split_at_equals(const std::string& word) {
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos) return {word, ""};
  return {word.substr(0, equals), word.substr(equals + 1)};
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  using Value = const std::string&;
  const std::map<std::string, std::function<void(Value)>> setters = {
      {"--lab", [&](Value value) { options.lab = value; }},
      {"--backend", [&](Value value) { options.backend = value; }},
      {"--compiler", [&](Value value) { options.compiler = value; }},
      {"--flag", [&](Value value) { options.flags.push_back(value); }},
      {"--runner", [&](Value value) { options.runner = value; }},
      {"--file", [&](Value value) { options.adapters.insert(split_at_equals(value)); }},
      {"--capability",
       [&](Value value) {
         options.least_capability = std::stoi(value);
         if (value.ends_with('a')) options.most_capability = options.least_capability;
       }},
      {"--ask-nvcc", [&](Value value) { options.ask_nvcc = value; }},
      {"--nvcc-flag", [&](Value value) { options.nvcc_flags.push_back(value); }},
      {"--check-flag", [&](Value value) { options.check_flags.push_back(value); }},
      {"--count-branches", [&](Value /*value*/) { options.counts_branches = true; }},
      {"--nvcc", [&](Value value) { options.nvcc = value; }},
      {"--nvcc-cache", [&](Value value) { options.nvcc_cache = value; }},
      {"--source", [&](Value value) { options.source = value; }},
      {"--scratch", [&](Value value) { options.scratch = value; }},
      {"--confine", [&](Value value) { options.confine.push_back(value); }},
      {"--no-network", [&](Value /*value*/) { options.forbids_network = true; }},
      {"--stage", [&](Value value) { options.stages.insert(std::stoi(value)); }},
      {"--last-stage", [&](Value value) { options.last_stage = std::stoi(value); }},
      {"--expect-hidden", [&](Value /*value*/) { options.expects_hidden = true; }},
      {"--without-hidden", [&](Value /*value*/) { options.is_without_hidden = true; }},
      {"--seed", [&](Value value) { options.seed = std::stoull(value); }},
      {"--seconds", [&](Value value) { options.cpu_seconds = std::stoi(value); }},
      {"--memory-mb", [&](Value value) { options.memory_mb = std::stoull(value); }},
      {"--sweep", [&](Value /*value*/) { options.sweep = true; }},
      {"--first-failure", [&](Value /*value*/) { options.stops_at_failure = true; }},
      {"--json", [&](Value /*value*/) { options.json = true; }},
  };
  for (const std::string& argument : arguments) {
    const auto [name, value] = split_at_equals(argument);
    if (!setters.contains(name)) throw std::invalid_argument("unknown option " + name);
    try {
      setters.at(name)(value);
    } catch (const std::logic_error&) {
      throw std::invalid_argument(name + " takes a whole number");
    }
  }
  if (options.lab.empty() || options.adapters.empty()) {
    throw std::invalid_argument("start a judge through `meson test` or `workbook check`");
  }
  if (options.source.empty()) options.source = options.lab;
  return options;
}

}  // namespace grading
