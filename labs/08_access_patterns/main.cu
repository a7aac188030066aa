// The driver of lab 08: ./lab08 [M [N K]]. It multiplies, then transposes an M x N matrix.
#include <cstdio>

#include "product_driver.h"

void matmul(Matrix a, Matrix b, Matrix c);
void transpose(Matrix a, Matrix out);

bool run_transpose(int height, int width) {
  driver::Mirrored<float> a(height, width);
  driver::Mirrored<float> out(width, height);
  a.randomise();
  const double elapsed = driver::time_on_device([&] { transpose(a.device, out.device); });
  if (!driver::is_transpose(a, out)) {
    std::printf("WRONG: out is not the transpose of a\n");
    return false;
  }
  std::printf("The transpose is right.\nTime: %.3f ms%s", 1e3 * elapsed, driver::kTimeLabel);
  if (!driver::kSimulated) std::printf(", %.0f GB/s", 8.0 * height * width / elapsed / 1e9);
  std::printf("\n");
  return true;
}

int main(int argc, char** argv) {
  const driver::Shape shape = driver::read_shape(argc, argv, 4096, 64);
  driver::require_room_for_product(shape.m, shape.n, shape.k);
  driver::require_memory(2.0 * sizeof(float) * shape.m * shape.n);
  const int status = driver::run_product(shape, matmul);
  return run_transpose(shape.m, shape.n) ? status : EXIT_FAILURE;
}
