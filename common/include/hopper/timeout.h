// What happens when a pipeline deadlocks: the kernel stops, and the program says who waited where.
// printf or assert would do, but any function call in a kernel makes the compiler run its wgmma
// instructions one at a time. So the kernel leaves a note in host memory, which outlives it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>

#include "../common.h"

namespace hopper::detail {

constexpr int kTimeoutSeconds = 2;
constexpr int kMostWarpgroups = 8;

// For each warpgroup of a block, the line at which it gave up, or 0. Like all that follows it is
// static, because each .cu file has device variables of its own.
static __device__ volatile int* stuck_lines;

__device__ inline uint64_t nanoseconds() {
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

static __device__ __forceinline__ void give_up(int line) {
  if (stuck_lines != nullptr) stuck_lines[threadIdx.x / 128] = line;
  __threadfence_system();
  // A deadlock has two sides. Give the other one time to leave its note too.
  const uint64_t end = nanoseconds() + 50'000'000;
  while (nanoseconds() < end) __nanosleep(1000);
  // The same machine instruction as __trap(), before which ptxas would add a wgmma wait and say so.
  __brkpt();
}

class TimeoutReport {
 public:
  TimeoutReport(const char* file, int* lines) : file_(file), lines_(lines) {
    std::fill_n(lines_, kMostWarpgroups, 0);
  }

  ~TimeoutReport() {
    for (int warpgroup = 0; warpgroup < kMostWarpgroups; ++warpgroup) {
      if (lines_[warpgroup] == 0) continue;
      std::fprintf(stderr,
                   "%s:%d: error: hang: warpgroup %d waited %d s here for a phase that never "
                   "ended; check this barrier's arrivals, bytes and phase number\n",
                   file_, lines_[warpgroup], warpgroup, kTimeoutSeconds);
    }
  }

 private:
  const char* file_;
  int* lines_;
};

// Has the notes printed when the program ends. Calls after the first do nothing.
static inline void report_timeouts_at_exit(const char* file) {
  static const TimeoutReport report(file, [] {
    // Our own page, not CUDA's, so that it can still be read after cudaDeviceReset().
    alignas(4096) static int lines[4096 / sizeof(int)];
    int* on_device = nullptr;
    CHECK(cudaHostRegister(lines, sizeof(lines), cudaHostRegisterMapped));
    CHECK(cudaHostGetDevicePointer(&on_device, lines, 0));
    CHECK(cudaMemcpyToSymbol(stuck_lines, &on_device, sizeof(on_device)));
    return lines;
  }());
}

}  // namespace hopper::detail
