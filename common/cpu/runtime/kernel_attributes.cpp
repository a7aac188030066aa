// What a kernel needs of an SM: its shared memory, and the occupancy that follows.
#include <algorithm>
#include <span>

#include "api.h"
#include "launch_state.h"

// The translator adds a row to this section for each __shared__ variable.
struct SharedVariableRow {
  uintptr_t pc;
  size_t bytes;
  size_t declaration;
};
extern "C" __attribute__((weak)) const SharedVariableRow __start_cucpu_shared_sizes[];
extern "C" __attribute__((weak)) const SharedVariableRow __stop_cucpu_shared_sizes[];

namespace cucpu {
namespace {

// Registers are not modelled. This many never limit occupancy.
constexpr int kAssumedRegisters = 32;

struct OptIns : std::map<uintptr_t, size_t> {};  // Dynamic shared bytes, by kernel.

size_t static_shared_bytes(uintptr_t begin, size_t code_bytes) {
  std::set<std::pair<size_t, size_t>> seen;  // The optimiser may have copied a declaration.
  size_t total = 0;
  for (const auto& row : std::span(__start_cucpu_shared_sizes, __stop_cucpu_shared_sizes)) {
    if (row.pc - begin < code_bytes && seen.emplace(row.declaration, row.bytes).second) {
      total += row.bytes;
    }
  }
  return total;
}

struct SharedNeeds {
  size_t fixed, most_dynamic;
};

SharedNeeds needs_of(uintptr_t pc_in_kernel) {
  const Symbol kernel = symbol_at(pc_in_kernel);
  const size_t fixed = static_shared_bytes(kernel.begin, kernel.bytes);
  const size_t usual = current_device().sharedMemPerBlock;
  const auto opted = the<OptIns>().find(kernel.begin);
  return {fixed, opted != the<OptIns>().end() ? opted->second : usual - std::min(usual, fixed)};
}

int resident_blocks(const void* kernel, int threads, size_t dynamic_bytes) {
  const cudaDeviceProp& device = current_device();
  const SharedNeeds needs = needs_of(address_of(kernel));
  if (threads > device.maxThreadsPerBlock || dynamic_bytes > needs.most_dynamic) return 0;
  const int warps = (threads + device.warpSize - 1) / device.warpSize;
  const size_t shared =
      (needs.fixed + dynamic_bytes + device.reservedSharedMemPerBlock + 127) / 128 * 128;
  return std::min(
      {device.maxBlocksPerMultiProcessor,
       device.maxThreadsPerMultiProcessor / device.warpSize / warps,
       static_cast<int>(device.sharedMemPerMultiprocessor / std::max<size_t>(shared, 1))});
}

}  // namespace

void check_shared_limit(Launch& launch, uintptr_t pc_in_kernel) {
  // Finding the kernel's own variables takes the symbol table, which most programs can go without.
  static const size_t in_all_kernels = static_shared_bytes(0, SIZE_MAX);
  const size_t dynamic = launch.request.config.shared_bytes;
  const size_t usual = current_device().sharedMemPerBlock;
  if (the<OptIns>().empty() && dynamic <= usual && dynamic + in_all_kernels <= usual) return;
  const SharedNeeds needs = needs_of(pc_in_kernel);
  if (needs.fixed <= usual && dynamic <= needs.most_dynamic) return;
  const bool fixed = needs.fixed > usual;
  fail_thread(
      Finding{Kind::kBadLaunch, launch.place(),
              text(launch.request.name, " never runs: it needs ", fixed ? needs.fixed : dynamic,
                   " bytes of ", fixed ? "static" : "dynamic", " shared memory, and may have ",
                   fixed ? usual : needs.most_dynamic)}
          .advise(text("use smaller tiles, or ask for up to ",
                       current_device().sharedMemPerBlockOptin,
                       " dynamic bytes with cudaFuncSetAttribute(kernel, "
                       "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)")),
      cudaErrorInvalidValue);
}

cudaError_t best_block_size(int* grid_size, int* block_size, const void* kernel,
                            size_t shared_bytes, int limit) {
  return api([&] {
    if (grid_size == nullptr || block_size == nullptr) return cudaErrorInvalidValue;
    const cudaDeviceProp& device = current_device();
    int best = *grid_size = *block_size = 0;
    const int most =
        limit > 0 ? std::min(limit, device.maxThreadsPerBlock) : device.maxThreadsPerBlock;
    for (int threads = most; threads > 0; threads = (threads - 1) / kWarpSize * kWarpSize) {
      const int blocks = resident_blocks(kernel, threads, shared_bytes);
      if (blocks * threads <= best) continue;
      best = blocks * threads;
      *grid_size = blocks * device.multiProcessorCount;
      *block_size = threads;
    }
    return cudaSuccess;
  });
}

}  // namespace cucpu

using namespace cucpu;

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return api([&] {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    const size_t most = std::min(current_device().sharedMemPerBlockOptin, kDynamicSharedBytes);
    if (value < 0 || needs_of(address_of(kernel)).fixed + value > most)
      return cudaErrorInvalidValue;
    the<OptIns>()[address_of(kernel)] = value;
    return cudaSuccess;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return api([&] {
    const cudaDeviceProp& device = current_device();
    const SharedNeeds needs = needs_of(address_of(kernel));
    const int version = 10 * device.major + device.minor;
    return give(attributes, {needs.fixed, 0, 0, device.maxThreadsPerBlock, kAssumedRegisters,
                             version, version, static_cast<int>(needs.most_dynamic)});
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int block_size, size_t shared_bytes) {
  return api([&] {
    if (block_size <= 0) return cudaErrorInvalidValue;
    return give(blocks, resident_blocks(kernel, block_size, shared_bytes));
  });
}
