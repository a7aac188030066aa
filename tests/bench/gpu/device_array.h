// Device memory that frees itself.
#pragma once

#include <cstddef>

#include "common.h"

namespace bench {

template <typename Element>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) { CHECK(cudaMalloc(&data_, bytes())); }
  ~DeviceArray() { cudaFree(data_); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  Element* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(Element); }

 private:
  std::size_t size_;
  Element* data_ = nullptr;
};

}  // namespace bench
