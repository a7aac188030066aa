// The driver of lab 99: ./lab99 [M [N K]]
#include "product_driver.h"

void matmul(Matrix a, Matrix b, Matrix c);

int main(int argc, char** argv) {
  const driver::Shape shape = driver::read_shape(argc, argv, 2048, 64);  // On a GPU, and without.
  driver::require_room_for_product(shape.m, shape.n, shape.k);
  return driver::run_and_estimate_product(shape, matmul);
}
