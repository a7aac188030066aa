// Where a thread, or the host, is in its code: its calls, its loops and its local variables.
#pragma once

#include <vector>

#include "memory.h"

namespace cucpu {

class Trail {
 public:
  struct Loop {
    uintptr_t pc;
    size_t frame;
    uint64_t turns;
    uint64_t key;
  };

  void clear() {
    frames_.clear();
    loops_.clear();
    locals_.clear();
    top_ = {};
    loop_key_ = 0;
  }

  // A kernel's calls become sites at once, because every access needs one. The host's do not.
  void enter(uintptr_t call, bool on_device) {
    frames_.push_back(top_);
    const bool tracked = on_device && frames_.size() < kDeepestPath;
    top_ = {call, tracked ? site_at(top_.path, call) : top_.path,
            static_cast<uint32_t>(loops_.size()), static_cast<uint32_t>(locals_.size())};
  }
  void leave() {
    if (frames_.empty()) return;
    keep_loops(top_.first_loop);
    if (locals_.size() > top_.first_local) locals_.resize(top_.first_local);
    top_ = frames_.back();
    frames_.pop_back();
  }
  Site* device_site(uintptr_t pc) const { return site_at(top_.path, pc); }
  Site* path() const { return top_.path; }
  Site* host_site(uintptr_t pc) const { return site_in_frame(frames_.size(), pc); }

  // Returns how many turns the loop has made.
  uint64_t next_turn(int depth, uintptr_t pc) {
    const size_t level = top_.first_loop + depth;
    if (loops_.size() != level + 1 || loops_.back().pc != pc) [[unlikely]]
      start_loop(level, pc);
    loop_key_ = ++loops_.back().key;
    return ++loops_.back().turns;
  }
  void leave_loop(int depth) { keep_loops(top_.first_loop + depth); }
  // Equal in two threads that are in the same turn of each loop.
  uint64_t loop_key() const { return loop_key_; }
  // The open loop that has made the most turns, or null.
  const Loop* longest_loop() const;
  Site* site_of(const Loop& loop) const { return site_in_frame(loop.frame, loop.pc); }

  void declare(const Variable& local);
  const Variable* local_at(uintptr_t address) const;
  // The name of the newest local that points to `memory`, or null.
  const char* owner_of(const Variable& memory) const;

 private:
  static constexpr size_t kDeepestPath = 16;  // Recursion must not make sites without end.

  struct Frame {
    uintptr_t call = 0;
    Site* path = nullptr;
    uint32_t first_loop = 0, first_local = 0;
  };

  void keep_loops(size_t count) {
    if (loops_.size() <= count) return;
    loops_.erase(loops_.begin() + count, loops_.end());
    loop_key_ = loops_.empty() ? 0 : loops_.back().key;
  }
  void start_loop(size_t level, uintptr_t pc);
  Site* site_in_frame(size_t frame, uintptr_t pc) const;

  Frame top_;
  uint64_t loop_key_ = 0;
  std::vector<Frame> frames_;  // The callers.
  std::vector<Loop> loops_;
  std::vector<Variable> locals_;
};

}  // namespace cucpu
