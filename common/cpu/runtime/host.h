// The checks on host code. They follow the main thread only.
#pragma once

#include "thread.h"

namespace cucpu {

struct Host {
  Trail trail;
  UnwrittenReads unwritten;
};

// Null on other threads, and before the program starts.
extern constinit thread_local Host* host;
// Set for good once a second OS thread calls CUDA: the tables are not made for two.
extern bool several_host_threads;

void check_host_access(Access::Type type, uintptr_t address, size_t bytes, uintptr_t pc);

// The host's array around an address, if its bounds are known.
std::optional<Variable> host_array(uintptr_t address);

// In host_heap.cpp. The program's own malloc and new are served from a heap with gaps.
enum class Allocator { kMalloc, kNew, kNewArray };

struct HeapBlock : Variable {
  Allocator allocator = Allocator::kMalloc;
  Site* allocated_at = nullptr;
  Site* freed_at = nullptr;
  bool freed = false;
};

inline constexpr uintptr_t kHeapBegin = uintptr_t{8} << 40;
inline constexpr uintptr_t kHeapBytes = uintptr_t{4} << 40;
inline bool in_heap(uintptr_t address) { return address - kHeapBegin < kHeapBytes; }
// The block that an address lies in or beside, or null.
const HeapBlock* heap_block_at(uintptr_t address);

// The bytes of the live blocks that a line of the user's own asked for.
size_t own_heap_bytes();

// In process.cpp.
bool on_host_stack(uintptr_t address);

}  // namespace cucpu
