// What the checks find, and which of it is worth telling.
#pragma once

#include <vector>

#include "sites.h"

namespace cucpu {

enum class Kind {
  kOutOfBounds,
  kRace,
  kBarrierDivergence,
  kUninitialized,
  kHostPointerOnDevice,
  kDevicePointerOnHost,
  kBadCopy,
  kBadLaunch,
  kMissingSync,
  kMisaligned,
  kUseAfterFree,
  kBadFree,
  kHang,
  kLeak,
  kCrash,
};

const char* name_of(Kind kind);

struct Note {
  Place place;  // No place means the finding's own.
  std::string message;
};

struct Finding {
  Kind kind;
  Place place;
  std::string message;
  std::vector<Note> notes = {};
  bool warning = false;

  Finding& note(Place where, std::string remark) {
    if (where.line > 0) notes.push_back({where, std::move(remark)});
    return *this;
  }
  Finding& advise(std::string cure) {
    notes.push_back({place, std::move(cure)});
    return *this;
  }
};

// Prints and logs a finding, unless it repeats an earlier one or is likely to follow from it.
void report(const Finding& finding);
[[noreturn]] void report_and_exit(const Finding& finding);
[[noreturn]] void exit_on_unsupported(Place place, const std::string& feature);
[[noreturn]] void exit_on_broken_set_up(const std::string& problem);
void print_notice(Place place, const std::string& message);

bool has_reported_error();
// Flushes the program's output, and skips its destructors.
[[noreturn]] void exit_now(int status);

// A checkpoint starts a new generation, in which every finding is news again.
extern unsigned generation;
void start_generation();

}  // namespace cucpu
