// Groups the accesses of a warp's lanes into requests, and sums what they cost.
#pragma once

#include <unordered_map>

#include "report.h"
#include "request_cost.h"
#include "thread.h"

namespace cucpu {

// Totals that the rest of the runtime adds to.
struct Tallies {
  uint64_t storing_threads = 0, atomic_operations = 0;
  uint64_t async_copy_bytes = 0, shared_load_bytes_during_copies = 0;
  uint64_t mma_operations = 0, tensor_multiply_adds = 0;
};

class Counters {
 public:
  // How an access is made, beside its width.
  enum Manner : unsigned { kStore = 32, kShared = 64, kMatrix = 128 };

  // Lanes share a request if they are at one site in the same turn of every loop. Mostly a lane
  // makes the same requests as the lane before it, in the same order: this is that case.
  [[gnu::always_inline]] bool try_record(const Thread& thread, const Site* site,
                                         const Region& region, uintptr_t address, unsigned form) {
    const unsigned lane = thread.index % kWarpSize;
    const size_t next = next_request_[lane];
    if (next >= open_) return false;
    Request& request = requests_[next];
    form = with_space(form, region);
    if (request.key != key_of(thread, site, form) || (request.access.lanes >> lane & 1))
      return false;
    next_request_[lane] = next + 1;
    request.access.lanes |= 1u << lane;
    request.access.addresses[lane] =
        form & kShared ? address - region.begin + region.shared_offset : address;
    if (thread.copying && (form & (kShared | kStore)) == kShared) {
      tallies.shared_load_bytes_during_copies += form % kStore;
    }
    return true;
  }
  void record(const Thread& thread, Site* site, Region& region, uintptr_t address, unsigned form);

  // Closes the warp's requests. No other warp may have run since the last flush.
  void flush(unsigned warp);
  void begin_block(uint3 index);
  void pass_barrier();
  // Appends the launch's figures, and starts afresh.
  void end_launch(Fields& fields);

  Tallies tallies;

 private:
  static constexpr size_t kNoRequest = SIZE_MAX;

  struct Origin {
    uint64_t key;
    Site* site;
    Region* region;
    unsigned form;  // The width and the Manner.
  };
  struct Request : Origin {
    WarpAccess access;
    size_t earlier;  // With the same key.
  };
  struct Traffic {
    uint64_t requests = 0, bytes = 0, cost = 0, ideal_cost = 0;
    void add(const Traffic& other);
  };
  // Which lanes of one warp have read a shared word in one barrier interval.
  struct Readers {
    uint32_t visit = 0, lanes = 0;
  };

  static unsigned with_space(unsigned form, const Region& region) {
    return region.space == Space::kShared ? form | kShared : form;
  }
  static uint64_t key_of(const Thread& thread, const Site* site, unsigned form) {
    return thread.trail.loop_key() + (uint64_t{site->id} << 40 | uint64_t{form} << 32);
  }
  size_t find_or_open(unsigned lane, const Origin& origin);
  void count_distinct_words(const WarpAccess& access, unsigned warp);
  void log_request(const Request& request, unsigned warp, Cost cost);

  std::vector<Request> requests_;
  size_t open_ = 0;
  size_t next_request_[kWarpSize] = {};
  unsigned openers_ = 0;  // The lanes that have opened a request.
  std::unordered_map<uint64_t, size_t> latest_by_key_;
  size_t indexed_ = 0;

  std::unordered_map<uint64_t, Traffic> traffic_;  // By site and form.
  std::vector<Readers> readers_;
  uint32_t interval_ = 0;
  uint64_t distinct_words_ = 0, barriers_ = 0;

  bool tracing_ = false;
  uint64_t launches_ = 0, barriers_in_block_ = 0, traced_requests_ = 0;
};

}  // namespace cucpu
