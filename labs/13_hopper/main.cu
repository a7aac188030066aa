// The driver of lab 13: ./lab13 [M [N K]]
#include <cuda_bf16.h>

#include "hopper.h"
#include "product_driver.h"

void matmul(MatrixOf<__nv_bfloat16> a, MatrixOf<__nv_bfloat16> b, Matrix c);

int main(int argc, char** argv) {
  const driver::Shape shape = driver::read_shape(argc, argv, 4096, 4096);
  if (shape.n % 8 != 0 || shape.k % 8 != 0) {
    driver::refuse("N and K must be multiples of %d: TMA needs each row to start on 16 bytes", 8);
  }
  hopper::require_hopper();
  driver::require_room_for_product(shape.m, shape.n, shape.k);
  return driver::run_product<__nv_bfloat16>(shape, matmul);
}
