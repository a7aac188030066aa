// Functions that older books use and CUDA 13 no longer has. They run, with a warning.
// This is the last part of cuda_runtime_api.h.
#pragma once

CUCPU_REMOVED("use cudaDeviceSynchronize")
inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

CUCPU_REMOVED("use cudaDeviceReset")
inline cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

CUCPU_REMOVED("use cudaDeviceSetLimit")
inline cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return cudaDeviceSetLimit(limit, value);
}

CUCPU_REMOVED("use cudaDeviceGetLimit")
inline cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) {
  return cudaDeviceGetLimit(value, limit);
}

CUCPU_REMOVED("use cudaDeviceSetCacheConfig")
inline cudaError_t cudaThreadSetCacheConfig(cudaFuncCache preference) {
  return cudaDeviceSetCacheConfig(preference);
}

CUCPU_REMOVED("use cudaDeviceGetCacheConfig")
inline cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* preference) {
  return cudaDeviceGetCacheConfig(preference);
}

namespace cucpu {
inline cudaMemLocation location_of(int device) {
  if (device == cudaCpuDeviceId) return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, device};
}
}  // namespace cucpu

// As templates, these two leave a braced cudaMemLocation to the new forms.
template <typename Device, decltype(Device{} + 0) = 0>
CUCPU_REMOVED("pass a cudaMemLocation and flags in place of the device's number")
inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, Device device,
                                        cudaStream_t stream = nullptr) {
  return cudaMemPrefetchAsync(pointer, bytes, cucpu::location_of(device), 0, stream);
}

template <typename Device, decltype(Device{} + 0) = 0>
CUCPU_REMOVED("pass a cudaMemLocation in place of the device's number")
inline cudaError_t
    cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, Device device) {
  return cudaMemAdvise(pointer, bytes, advice, cucpu::location_of(device));
}
