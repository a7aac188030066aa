// Lab 03: device query. Read docs/labs/03_device_query.md, then run ./workbook check 3.
#include <cstring>

#include "common.h"
#include "device_report.h"

int count_devices() {
  // TODO(stage 1, about 3 lines): ask CUDA.
  return 0;
}

// `device` runs from 0 to count_devices() - 1.
DeviceReport query_device(int device) {
  DeviceReport report{};
  // TODO(stage 1, about 13 lines): fill in every field.

  return report;
}

// The share of an SM's warps, from 0 to 1, that blocks of this size can keep resident.
// Only the limits on blocks and on threads count here, not registers or shared memory.
double occupancy(DeviceReport report, int threads_per_block) {
  // TODO(stage 2, about 6 lines): how many such blocks fit in one SM?
  return 0.0;
}

// c = a * b, all n x n.
__global__ void matmul_kernel(const int* a, const int* b, int* c, int n) {
  // TODO(stage 3, about 6 lines): bring your kernel from lab 02.
}

// c = a * b in blocks of side x side threads, on managed memory. Returns the seconds that the
// kernel took, between two events.
double timed_matmul(const int* a, const int* b, int* c, int n, int side) {
  // TODO(stage 3, about 8 lines): launch between start() and stop().
  return 0.0;
}
