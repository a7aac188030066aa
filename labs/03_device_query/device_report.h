// What lab 03 finds out about a device.
#pragma once

struct DeviceReport {
  char name[256];
  int sm_count;  // Streaming multiprocessors.
  int max_blocks_per_sm;
  int max_threads_per_sm;
  int max_threads_per_block;
  int shared_bytes_per_block;
  int shared_bytes_per_sm;
  int memory_clock_khz;
  int bus_width_bits;
  double peak_gigabytes_per_second;  // 1 GB is 1e9 bytes.
};
