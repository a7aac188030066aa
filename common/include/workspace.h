// Scratch memory on the device, for kernels that need more than their operands.
#pragma once

#include <cstddef>

#include "common.h"

namespace workbook {

// One allocation that only grows.
class Workspace {
 public:
  Workspace() = default;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { cudaFree(memory_); }  // Unchecked: at exit, CUDA may have shut down already.

  void* at_least(std::size_t bytes) {
    if (bytes > bytes_) {
      CHECK(cudaFree(memory_));  // Waits for the kernels that still use it.
      memory_ = nullptr;
      CHECK(cudaMalloc(&memory_, bytes));
      bytes_ = bytes;
    }
    return memory_;
  }

 private:
  void* memory_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace workbook

// At least `bytes` of device memory, aligned to 256 bytes and holding junk. It is kept between
// calls, because cudaMalloc and cudaFree can take longer than a product. Do not free it.
// Every call hands out the same memory, and may move it: ask once for all that a product needs,
// and use it from one host thread, one stream and one device.
inline void* workspace(std::size_t bytes) {
  static workbook::Workspace kept;
  return kept.at_least(bytes);
}
