#include "thread.h"

#include <sys/mman.h>

#include <algorithm>

namespace cucpu {

constinit thread_local Thread* current = nullptr;

Thread::Thread(Block& owner) : block(&owner) {
  void* memory = mmap(nullptr, kGuardBytes + kStackBytes + LocalArrays::kBytes,
                      PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    exit_on_broken_set_up("there is not enough memory for a block's threads");
  mprotect(memory, kGuardBytes, PROT_NONE);
  stack = address_of(memory) + kGuardBytes;
}

const Variable* LocalArrays::place(uintptr_t base, const Variable& original) {
  for (const Array& array : arrays_) {
    if (array.original == original.begin && array.moved.name == original.name &&
        array.moved.shape == original.shape) {
      return &array.moved;
    }
  }
  const size_t padded = (original.bytes + kGranule - 1) / kGranule * kGranule;
  const size_t gap = std::min<size_t>(padded, 1024), span = gap + padded + gap;
  if (span > kBytes - used_) return nullptr;
  std::fill_n(owners_ + used_ / kGranule, span / kGranule, static_cast<uint8_t>(arrays_.size()));
  arrays_.push_back({original.begin, original});
  arrays_.back().moved.begin = base + used_ + gap;
  used_ += span;
  return &arrays_.back().moved;
}

}  // namespace cucpu
