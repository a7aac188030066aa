// The driver of lab 03: ./lab03 [N [BASELINE_N]]
#include <cstdio>
#include <cstring>
#include <vector>

#include "common.h"
#include "device_report.h"
#include "driver.h"
#include "driver_data.h"

int count_devices();
DeviceReport query_device(int device);
double occupancy(DeviceReport report, int threads_per_block);
double timed_matmul(const int* a, const int* b, int* c, int n, int side);

void print_device(int device, const DeviceReport& report) {
  std::printf("Device %d: %s\n", device, report.name);
  std::printf("  SMs                    %d\n", report.sm_count);
  std::printf("  Blocks an SM           %d\n", report.max_blocks_per_sm);
  std::printf("  Threads an SM          %d\n", report.max_threads_per_sm);
  std::printf("  Threads a block        %d\n", report.max_threads_per_block);
  std::printf("  Shared memory a block  %d bytes\n", report.shared_bytes_per_block);
  std::printf("  Shared memory an SM    %d bytes\n", report.shared_bytes_per_sm);
  std::printf("  Memory clock           %d kHz\n", report.memory_clock_khz);
  std::printf("  Bus width              %d bits\n", report.bus_width_bits);
  std::printf("  Peak bandwidth         %.2f GB/s\n", report.peak_gigabytes_per_second);
}

bool run_cpu_baseline(int n) {
  std::vector<int> a(n * n);
  std::vector<int> b(n * n);
  std::vector<int> c(n * n);
  driver::fill_randomly(a.data(), a.size(), 0, 99);
  driver::fill_randomly(b.data(), b.size(), 0, 99);
  const Stopwatch stopwatch;
  for (int element = 0; element < n * n; ++element) {
    const int* a_row = &a[element / n * n];
    const int* b_column = &b[element % n];
    for (int i = 0; i < n; ++i) c[element] += a_row[i] * b_column[i * n];
  }
  const double elapsed = stopwatch.elapsed_seconds();
  std::printf("\nCPU, N = %d\n", n);
  driver::print_time("  One core, plain loops", elapsed, 2.0 * n * n * n);
  return driver::verify(a.data(), b.data(), c.data(), n, n, n);
}

bool run_block_sizes(const DeviceReport& report, int n) {
  const std::size_t count = std::size_t{1} * n * n;
  int* a = nullptr;
  CHECK(cudaMallocManaged(&a, 3 * count * sizeof(int)));
  int* b = a + count;
  int* c = b + count;
  driver::fill_randomly(a, 2 * count, 0, 99);
  driver::describe_square(a, n, "a");
  driver::describe_square(b, n, "b");
  driver::describe_square(c, n, "c");

  std::printf("\nGPU, N = %d, times in ms%s\n", n, driver::kTimeLabel);
  std::printf("  block    occupancy     first    kernel  migration%s\n",
              driver::kSimulated ? "" : "   GFLOP/s");
  bool right = true;
  for (int side = 4; side <= 32; side *= 2) {
    // The host has just touched all three matrices, so the first launch must fetch their pages.
    std::memset(c, 0xFF, count * sizeof(int));
    const double first = timed_matmul(a, b, c, n, side);
    const double kernel = timed_matmul(a, b, c, n, side);
    CHECK(cudaDeviceSynchronize());
    right = driver::verify(a, b, c, n, n, n);
    if (!right) break;
    std::printf("  %2d x %-2d  %8.0f%% %9.1f %9.1f %10.1f", side, side,
                100 * occupancy(report, side * side), 1e3 * first, 1e3 * kernel,
                driver::kSimulated ? 0.0 : 1e3 * (first - kernel));
    if (!driver::kSimulated) std::printf(" %9.0f", 2.0 * n * n * n / kernel / 1e9);
    std::printf("\n");
  }
  CHECK(cudaFree(a));
  return right;
}

int main(int argc, char** argv) {
  driver::Sizes sizes(argc, argv, "[N [BASELINE_N]]", {0, 1, 2});
  const int n = sizes.next("N", 8192, 64);
  const int baseline_n = sizes.next("BASELINE_N", 1024, 64);
  driver::require_room_for_product(n, n, n);
  driver::require_room_for_product(baseline_n, baseline_n, baseline_n);

  const int devices = count_devices();
  if (devices < 1) {
    std::printf("WRONG: count_devices found no device\n");
    return EXIT_FAILURE;
  }
  for (int device = 0; device < devices; ++device) print_device(device, query_device(device));
  if (!run_cpu_baseline(baseline_n) || !run_block_sizes(query_device(0), n)) return EXIT_FAILURE;
  std::printf("Every result is right.\n");
}
