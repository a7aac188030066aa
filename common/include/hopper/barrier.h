// A barrier in shared memory that counts both threads and bytes (PTX calls it an mbarrier).
#pragma once

#include <cstdint>

#include "timeout.h"

namespace hopper {
namespace detail {

// PTX names a place in shared memory by a 32-bit offset, not by a pointer.
__device__ inline uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

}  // namespace detail

// A barrier lives through phases 0, 1, 2, ... A phase ends, and the next begins, when the agreed
// number of arrivals have come and every byte that was announced has landed.
class Barrier {
 public:
  // One thread calls this. Then all call share_barriers(), before anyone uses the barrier.
  __device__ void init(int arrivals_per_phase) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals_per_phase)
                 : "memory");
  }

  // One arrival, by the calling thread.
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory");
  }

  // One arrival at this barrier's twin in the block of the cluster that has this rank.
  __device__ void arrive_in_block(int rank) {
    asm volatile(
        "{ .reg .b32 twin;\n"
        "  mapa.shared::cluster.u32 twin, %0, %1;\n"
        "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(address()),
        "r"(rank)
        : "memory");
  }

  // One arrival, which also announces that TMA will deliver this many bytes in this phase.
  __device__ void arrive_and_expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }

  // Waits until this phase has ended. The hardware remembers only whether the current phase is odd
  // or even, so ask only for the current phase or the one before. Phase -1 counts as ended.
  // A wait that lasts kTimeoutSeconds stops the kernel, and the program names the waiting line.
  __device__ void wait(int phase, int line = __builtin_LINE()) {
    if (has_ended(phase)) return;
    const uint64_t deadline = detail::nanoseconds() + detail::kTimeoutSeconds * 1'000'000'000ull;
    while (!has_ended(phase)) {
      if (detail::nanoseconds() > deadline) detail::give_up(line);
    }
  }

  __device__ uint32_t address() const { return detail::shared_address(&state_); }

 private:
  // Sleeps for a short while if the phase is still running.
  __device__ bool has_ended(int phase) {
    uint32_t ended;
    asm volatile(
        "{ .reg .pred ended;\n"
        "  mbarrier.try_wait.parity.shared::cta.b64 ended, [%1], %2;\n"
        "  selp.u32 %0, 1, 0, ended; }"
        : "=r"(ended)
        : "r"(address()), "r"(phase & 1)
        : "memory");
    return ended != 0;
  }

  uint64_t state_;
};

}  // namespace hopper
