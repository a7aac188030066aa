#include "adapter.h"
#include "device_report.h"

int count_devices();
DeviceReport query_device(int device);
double occupancy(DeviceReport report, int threads_per_block);
double timed_matmul(const int* a, const int* b, int* c, int n, int side);

// A real card's figures are not the judge's to choose, so it asks for them by number.
static int device_attribute(int attribute) {
  int value = 0;
  cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), 0);
  return value;
}

EXPORT(count_devices);
EXPORT(query_device);
EXPORT(occupancy);
EXPORT(timed_matmul);
EXPORT(device_attribute);
