// The driver of lab 99: ./lab99 [HEIGHT [WIDTH]]
#include <cstdio>
#include <cstdlib>

#include "driver.h"
#include "driver_data.h"

void mirror(Matrix a, Matrix out);

int main(int argc, char** argv) {
  driver::Sizes sizes(argc, argv, "[HEIGHT [WIDTH]]", {0, 1, 2});
  const int height = sizes.next("HEIGHT", 4096, 128);  // On a GPU, and without.
  const int width = sizes.next("WIDTH", height);
  const double bytes = 2.0 * sizeof(float) * height * width;
  if (1.0 * height * width > INT_MAX) driver::refuse("an int cannot index %d x %d", height, width);
  driver::require_memory(bytes);

  driver::Mirrored<float> a(height, width);  // It has a copy on the host and one on the device.
  driver::Mirrored<float> out(height, width);
  a.randomise();
  const double elapsed = driver::time_on_device([&] { mirror(a.device, out.device); });

  out.fetch();
  for (int row = 0; row < height; ++row) {
    for (int col = 0; col < width; ++col) {
      if (out.host[row * width + col] == a.host[row * width + width - 1 - col]) continue;
      std::printf("WRONG: first in row %d, column %d\n", row, col);
      return EXIT_FAILURE;
    }
  }
  std::printf("The result is right.\n");
  driver::print_time("Time", elapsed, bytes, "GB/s");
  return EXIT_SUCCESS;
}
