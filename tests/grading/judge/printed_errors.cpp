#include "printed_errors.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <sstream>

#include "text.h"

namespace grading {
namespace {

constexpr const char* kKind = "compile-error";

// "file:12:5: error: what" from g++ and clang, or "file(12): error: what" from nvcc.
std::optional<Note> parse_error(const std::string& line) {
  const std::size_t label = line.find("error: ");
  if (label == std::string::npos) return std::nullopt;
  for (std::size_t i = 0; i + 1 < label; ++i) {
    if ((line[i] == ':' || line[i] == '(') &&
        std::isdigit(static_cast<unsigned char>(line[i + 1]))) {
      const std::size_t end = line.find_first_not_of("0123456789", i + 1);
      if (line[end] != ':' && line.compare(end, 2, "):") != 0) continue;
      return Note{{line.substr(0, i), std::atoi(&line[i + 1])}, line.substr(label + 7, 400)};
    }
  }
  return std::nullopt;
}

std::string line_of(const std::string& source, int number) {
  std::istringstream lines(source);
  std::string line;
  while (number-- > 0 && std::getline(lines, line)) continue;
  return line;
}

std::vector<Note> explain(const std::string& line) {
  if (line.find("CHECK(") < line.find("<<<") && line.find("<<<") != std::string::npos) {
    return {{{}, "a launch returns nothing to CHECK: follow it with CHECK(cudaGetLastError())"}};
  }
  const bool has_no_break_space = line.find("\xC2\xA0") != std::string::npos;
  const bool has_typography = line.find("\xE2\x80") != std::string::npos;
  if (!has_no_break_space && !has_typography) return {};
  return {{{},
           text("that line holds ",
                has_no_break_space ? "a no-break space" : "a curly quote, a dash or a thin space",
                ", as text pasted from a page or PDF often does; type the line again")}};
}

std::optional<Finding> link_error(const std::string& line, const std::string& file) {
  const std::string label = "undefined reference to `";
  const std::size_t start = line.find(label);
  if (start == std::string::npos) return std::nullopt;
  const std::string function =
      line.substr(start + label.size(), line.rfind('\'') - start - label.size());
  return Finding{kKind,
                 {},
                 text(file, " does not define ", function),
                 {{{},
                   "keep the names and parameter types that the starter has, and use no "
                   "library that the lab's page does not name"}}};
}

}  // namespace

Finding first_compile_error(const std::string& output, const std::string& file,
                            const std::string& source) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("multiple definition of `main'") != std::string::npos) {
      return {kKind, {}, file + " has a main(); remove it, since the lab brings its own"};
    }
    if (const auto missing = link_error(line, file)) return *missing;
    if (const auto error = parse_error(line)) {
      Finding finding{kKind, error->place, error->message};
      if (error->place.file == file) {
        finding.notes = explain(line_of(source, error->place.line));
      }
      return finding;
    }
  }
  return {kKind, {}, text(file, " does not compile\n", first_lines(output, 16))};
}

std::string excerpt_of(const std::string& output) {
  std::string kept;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    const bool is_noise = line.find("cucpu") != std::string::npos ||
                          line.find("use '-fpermissive'") != std::string::npos;
    if (!is_noise) kept += line + "\n";
  }
  return first_lines(kept, 12);
}

std::vector<Finding> parting_findings(const std::string& output) {
  std::vector<Finding> causes;
  std::vector<Finding> failed_calls;
  std::istringstream lines(last_lines(output, 10));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t label = line.find("error: ");
    if (label == std::string::npos) continue;
    const Note error = parse_error(line).value_or(Note{{}, line.substr(label + 7)});
    const std::string kind = error.message.substr(0, error.message.find(": "));
    if (kind == "hang" || kind == "misaligned" || kind == "technique") {
      causes.push_back({kind, error.place,
                        error.message.substr(std::min(kind.size() + 2, error.message.size()))});
    } else if (kind.find(" failed with ") != std::string::npos) {
      failed_calls.push_back({"cuda-error", error.place, error.message});
    }
  }
  // A call that fails after a kernel has trapped is only the messenger.
  return causes.empty() ? failed_calls : causes;
}

}  // namespace grading
