// The driver of lab 09: ./lab09 [M [N K]]
#include "product_driver.h"

void matmul(Matrix a, Matrix b, Matrix c);

int main(int argc, char** argv) {
  const driver::Shape shape = driver::read_shape(argc, argv, 4096, 128);
  const double m = shape.m, n = shape.n, k = shape.k;
  driver::require_memory(sizeof(float) * (m * k + k * n + m * n));
  return driver::run_product(shape, matmul);
}
