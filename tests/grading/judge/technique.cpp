#include "technique.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "checks.h"

namespace grading {
namespace {

// What honest host code may spend on allocating, copying and launching, in basic blocks.
constexpr double kHostStepAllowance = 4000;

[[noreturn]] void fail_technique(const Measure& measure, const char* bound, double limit,
                                 const std::string& cure) {
  const bool are_counts = measure.value == std::trunc(measure.value) && limit == std::trunc(limit);
  const int decimals = are_counts ? 0 : 2;
  fail("technique",
       text(measure.what, ": ", fixed(measure.value, decimals), " measured, ", bound, " ",
            fixed(limit, decimals), " wanted"),
       measure.place, {{{}, cure}});
}

}  // namespace

void expect_at_most(const Measure& measure, double limit, const std::string& cure) {
  if (!(measure.value <= limit)) fail_technique(measure, "at most", limit, cure);
}

void expect_at_least(const Measure& measure, double limit, const std::string& cure) {
  if (!(measure.value >= limit)) fail_technique(measure, "at least", limit, cure);
}

void expect_tiling(const ProductRun& run, double bytes_per_multiply_add) {
  const Log& log = run.call.log;
  const double global_bytes = log.total("global_load_bytes");
  const Place loads = log.busiest(kGlobal, kLoads);
  const bool uses_shared = log.total("shared_load_bytes") > 0;
  expect_at_most(
      {"global bytes loaded for each multiply-add", global_bytes / run.multiply_adds, loads},
      bytes_per_multiply_add,
      uses_shared ? "stage tiles of both a and b, large enough, and multiply only from the tiles"
                  : "no shared memory is read: load each tile once for the whole block");
  expect_at_least({"shared bytes read for each global byte loaded",
                   log.total("shared_load_bytes") / global_bytes, loads},
                  2,
                  "the block's threads must share what they load, through tiles in shared memory");
}

Measure outputs_per_thread(const ProductRun& run) {
  const Log& log = run.call.log;
  double threads = 0;
  for (const Event& launch : log.launches()) {
    threads = std::max(threads, launch.number("storing_threads"));
  }
  return {"elements of c for each thread", run.c.values.size() / threads,
          log.busiest(kGlobal, kStores)};
}

Measure shared_words_per_multiply_add(const ProductRun& run) {
  const Log& log = run.call.log;
  return {"shared words read for each multiply-add",
          log.total("distinct_shared_words_read") / run.multiply_adds,
          log.busiest(kShared, kLoads)};
}

Measure cost_over_ideal(const Log& log, bool shared, std::initializer_list<bool> directions) {
  Measure worst{shared ? "wavefronts for each one that these shared accesses need"
                       : "sectors moved for each one that these global accesses need",
                1,
                {}};
  for (const bool store : directions) {
    for (const LineTraffic& line : log.lines(shared, store)) {
      if (line.cost <= worst.value * line.ideal_cost) continue;
      worst.value = line.cost / line.ideal_cost;
      worst.place = line.place;
    }
  }
  return worst;
}

void expect_kernels_did_the_work(const Log& log, const Work& work) {
  if (!on_cpu()) return;
  const std::string cure = "the result is right, but kernels must compute it, not the host";
  if (log.launches().empty()) fail("technique", "no kernel was launched", {}, {{{}, cure}});
  const Place launch = log.launches().front().place;
  expect_at_least({"bytes that kernels read", log.total("global_load_bytes"), launch},
                  work.read_bytes, cure);
  const double written = log.total("global_store_bytes") + 4 * log.total("atomic_operations");
  expect_at_least({"bytes that kernels wrote", written, launch}, work.written_bytes, cure);
  expect_at_most({"steps of host code", log.host_steps, launch},
                 kHostStepAllowance + work.operations / 2,
                 cure + "; leave verifying it to the driver");
}

void expect_blocks(const Log& log, int width, int height) {
  for (const Event& launch : log.launches()) {
    if (launch.block == std::array{width, height, 1}) continue;
    fail("technique",
         text("this launch has blocks of ", launch.block[0], " x ", launch.block[1],
              " threads, and ", width, " x ", height, " are wanted"),
         launch.place, {{{}, "a launch is kernel<<<blocks in the grid, threads in a block>>>"}});
  }
}

void expect_one_element_a_thread(const Log& log, int elements, double bytes_for_each) {
  const Place store = log.busiest(kGlobal, kStores);
  const std::string cure = "each thread works out its own index, and computes that one element";
  expect_at_least({"threads that store a result", log.total("storing_threads"), store}, elements,
                  cure);
  expect_at_most(
      {"bytes that the threads load", log.total("global_load_bytes"), log.busiest(kGlobal, kLoads)},
      2.0 * elements * bytes_for_each, cure);
}

void expect_no_leak(const Log& log) {
  std::map<double, const Event*> live;
  for (const Event& event : log.events) {
    if (event.type == "alloc") live[event.number("address")] = &event;
    if (event.type == "free") live.erase(event.number("address"));
  }
  if (live.empty()) return;
  const Event& leaked = *live.begin()->second;
  fail("leak",
       text("the ", fixed(leaked.number("bytes"), 0), " bytes allocated here are never freed"),
       leaked.place, {{{}, "give each allocation back with cudaFree before returning"}});
}

void expect_timed_by_events(const Log& log, double returned_seconds) {
  const auto is = [](const char* type) {
    return [type](const Event& event) { return event.type == type; };
  };
  const auto& events = log.events;
  const auto stop = std::find_if(events.rbegin(), events.rend(), is("event_record"));
  const auto start =
      stop == events.rend() ? stop : std::find_if(stop + 1, events.rend(), is("event_record"));
  const Place launch = log.launches().back().place;
  if (start == events.rend() || std::none_of(stop, start, is("launch"))) {
    fail("technique", "this launch does not lie between two recorded events", launch,
         {{{}, "call an EventTimer's start() just before it and stop() just after it"}});
  }
  if (std::any_of(stop, start, is("copy")) || std::any_of(stop, start, is("alloc"))) {
    fail("technique", "the time between the two events includes a copy or an allocation", launch,
         {{{}, "time the launch alone: start() just before it, stop() just after it"}});
  }
  const auto reading = std::find_if(events.rbegin(), stop, is("event_elapsed"));
  if (reading == stop) fail("technique", "the time between the two events is never read", launch);
  const double seconds = 1e-3 * reading->number("milliseconds");
  if (!(std::abs(returned_seconds - seconds) <= 1e-4 * seconds)) {
    fail("wrong-result", "the function does not return the events' time in seconds", launch,
         {{{}, "elapsed_seconds() gives seconds; cudaEventElapsedTime gives milliseconds"}});
  }
}

}  // namespace grading
