#include "findings.h"

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <set>
#include <tuple>

#include "launch_state.h"
#include "report.h"

namespace cucpu {

unsigned generation = 1;

namespace {

struct History {
  std::set<std::tuple<Kind, bool, const char*, int>> seen;
  bool any_error = false;
  // Errors leave memory unwritten, as does a launch that never ran, and junk spreads.
  bool unwritten_is_explained = false;
};

void print(Place place, const std::string& line) {
  if (settings().quiet) return;
  const std::string where = place.line > 0 ? text(place.file, ":", place.line) : "cucpu";
  std::fprintf(stderr, "%s: %s\n", where.c_str(), line.c_str());
}

// A race is known by either of its two places.
bool is_news(const Finding& finding) {
  const auto first_at = [&](Place place) {
    return the<History>()
        .seen.emplace(finding.kind, finding.warning, place.file, place.line)
        .second;
  };
  bool news = first_at(finding.place);
  if (finding.kind == Kind::kRace && finding.notes.front().place != finding.place) {
    news &= first_at(finding.notes.front().place);
  }
  return news;
}

}  // namespace

const char* name_of(Kind kind) {
  constexpr const char* kNames[] = {"out-of-bounds",
                                    "race",
                                    "barrier-divergence",
                                    "uninitialized",
                                    "host-pointer-on-device",
                                    "device-pointer-on-host",
                                    "bad-copy",
                                    "bad-launch",
                                    "missing-sync",
                                    "misaligned",
                                    "use-after-free",
                                    "bad-free",
                                    "hang",
                                    "leak",
                                    "crash"};
  return kNames[static_cast<int>(kind)];
}

void report(const Finding& finding) {
  History& history = the<History>();
  if (finding.kind == Kind::kUninitialized && history.unwritten_is_explained) return;
  if (!is_news(finding)) return;
  history.any_error |= !finding.warning;
  history.unwritten_is_explained |= !finding.warning;
  print(finding.place, text(finding.warning ? "warning: " : "error: ", name_of(finding.kind), ": ",
                            finding.message));
  for (const Note& note : finding.notes) print(note.place, "note: " + note.message);
  log_finding(finding);
}

void report_and_exit(const Finding& finding) {
  report(finding);
  exit_now(1);
}

void exit_on_unsupported(Place place, const std::string& feature) {
  const std::string message = "the CPU back end cannot run " + feature + ". This needs a real GPU";
  print(place, "error: unsupported: " + message);
  log_event("unsupported", place, {{"message", message}});
  exit_now(3);
}

void exit_on_broken_set_up(const std::string& problem) {
  std::fprintf(stderr, "cucpu: error: %s\n", problem.c_str());
  std::fflush(nullptr);
  _exit(3);
}

void print_notice(Place place, const std::string& message) {
  print(place, "note: " + message);
  log_event("notice", place, {{"message", message}});
}

bool has_reported_error() { return the<History>().any_error; }

void exit_now(int status) {
  flush_device_output();
  std::cout.flush();
  std::fflush(nullptr);
  _exit(status);
}

void start_generation() {
  ++generation;
  the<History>().seen.clear();
  the<History>().unwritten_is_explained = false;
}

}  // namespace cucpu
