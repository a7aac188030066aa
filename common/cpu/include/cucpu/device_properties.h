// What a simulated device tells about itself. The defaults are an H100's, but for the memory size.
#pragma once

#include <stddef.h>

// X(type, member of cudaDeviceProp, cudaDevAttr's suffix, the attribute's number, default)
#define CUCPU_PROPERTIES(X)                                                           \
  X(int, maxThreadsPerBlock, MaxThreadsPerBlock, 1, 1024)                             \
  X(size_t, sharedMemPerBlock, MaxSharedMemoryPerBlock, 8, 49152)                     \
  X(size_t, totalConstMem, TotalConstantMemory, 9, 65536)                             \
  X(int, warpSize, WarpSize, 10, 32)                                                  \
  X(size_t, memPitch, MaxPitch, 11, 2147483647)                                       \
  X(int, regsPerBlock, MaxRegistersPerBlock, 12, 65536)                               \
  X(size_t, textureAlignment, TextureAlignment, 14, 512)                              \
  X(int, multiProcessorCount, MultiProcessorCount, 16, 132)                           \
  X(int, integrated, Integrated, 18, 0)                                               \
  X(int, canMapHostMemory, CanMapHostMemory, 19, 1)                                   \
  X(int, concurrentKernels, ConcurrentKernels, 31, 1)                                 \
  X(int, ECCEnabled, EccEnabled, 32, 1)                                               \
  X(int, pciBusID, PciBusId, 33, 0)                                                   \
  X(int, pciDeviceID, PciDeviceId, 34, 0)                                             \
  X(int, tccDriver, TccDriver, 35, 0)                                                 \
  X(int, memoryBusWidth, GlobalMemoryBusWidth, 37, 5120)                              \
  X(int, l2CacheSize, L2CacheSize, 38, 52428800)                                      \
  X(int, maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor, 39, 2048)          \
  X(int, asyncEngineCount, AsyncEngineCount, 40, 3)                                   \
  X(int, unifiedAddressing, UnifiedAddressing, 41, 1)                                 \
  X(int, pciDomainID, PciDomainId, 50, 0)                                             \
  X(int, major, ComputeCapabilityMajor, 75, 9)                                        \
  X(int, minor, ComputeCapabilityMinor, 76, 0)                                        \
  X(int, streamPrioritiesSupported, StreamPrioritiesSupported, 78, 1)                 \
  X(int, globalL1CacheSupported, GlobalL1CacheSupported, 79, 1)                       \
  X(int, localL1CacheSupported, LocalL1CacheSupported, 80, 1)                         \
  X(size_t, sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor, 81, 233472) \
  X(int, regsPerMultiprocessor, MaxRegistersPerMultiprocessor, 82, 65536)             \
  X(int, managedMemory, ManagedMemory, 83, 1)                                         \
  X(int, isMultiGpuBoard, IsMultiGpuBoard, 84, 0)                                     \
  X(int, pageableMemoryAccess, PageableMemoryAccess, 88, 0)                           \
  X(int, concurrentManagedAccess, ConcurrentManagedAccess, 89, 1)                     \
  X(int, computePreemptionSupported, ComputePreemptionSupported, 90, 1)               \
  X(int, cooperativeLaunch, CooperativeLaunch, 95, 0)                                 \
  X(size_t, sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin, 97, 232448)         \
  X(int, maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor, 106, 32)             \
  X(size_t, reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock, 111, 1024)

// The members that CUDA 13 removed. Their attributes remain.
#define CUCPU_REMOVED_PROPERTIES(X)                          \
  X(int, clockRate, ClockRate, 13, 1980000)                  \
  X(int, deviceOverlap, GpuOverlap, 15, 1)                   \
  X(int, kernelExecTimeoutEnabled, KernelExecTimeout, 17, 0) \
  X(int, computeMode, ComputeMode, 20, 0)                    \
  X(int, memoryClockRate, MemoryClockRate, 36, 2619000)      \
  X(int, singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio, 87, 2)

#ifndef CUCPU_REMOVED  // The runtime defines it as nothing.
#define CUCPU_REMOVED(advice) \
  __attribute__((deprecated("CUDA 13 removed this, and its nvcc will refuse it: " advice)))
#endif

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem;
  int maxThreadsDim[3];
  int maxGridSize[3];
  int maxTexture1D, maxTexture2D[2], maxTexture3D[3];
  int maxTexture1DLayered[2], maxTexture2DLayered[3];
#define CUCPU_MEMBER(type, member, ...) type member;
  CUCPU_PROPERTIES(CUCPU_MEMBER)
#undef CUCPU_MEMBER
#define CUCPU_MEMBER(type, member, attribute, ...) \
  type member CUCPU_REMOVED("use cudaDeviceGetAttribute with cudaDevAttr" #attribute);
  CUCPU_REMOVED_PROPERTIES(CUCPU_MEMBER)
#undef CUCPU_MEMBER
  int maxTexture1DLinear CUCPU_REMOVED("use cudaDeviceGetTexture1DLinearMaxWidth");
  int cooperativeMultiDeviceLaunch CUCPU_REMOVED("it has no replacement");
};

enum cudaDeviceAttr {
  cudaDevAttrMaxBlockDimX = 2,
  cudaDevAttrMaxBlockDimY,
  cudaDevAttrMaxBlockDimZ,
  cudaDevAttrMaxGridDimX,
  cudaDevAttrMaxGridDimY,
  cudaDevAttrMaxGridDimZ,
#define CUCPU_ATTRIBUTE(type, member, attribute, number, value) cudaDevAttr##attribute = (number),
  CUCPU_PROPERTIES(CUCPU_ATTRIBUTE) CUCPU_REMOVED_PROPERTIES(CUCPU_ATTRIBUTE)
#undef CUCPU_ATTRIBUTE
};
