// Calls one lab's matmul once and verifies it, so that the CPU back end can count its traffic.
// Usage: traffic M N K
#include <cuda_fp16.h>

#include "product_driver.h"

// The labs' signatures. They are weak, so those that the linked file does not define are null.
[[gnu::weak]] void matmul(const float* a, const float* b, float* c, int m, int n, int k);
[[gnu::weak]] void matmul(Matrix a, Matrix b, Matrix c);
[[gnu::weak]] void matmul(MatrixOf<__half> a, MatrixOf<__half> b, Matrix c);

namespace {

template <typename Element, typename Multiply>
int multiply_once(driver::Shape shape, Multiply multiply) {
  driver::Mirrored<Element> a(shape.m, shape.k);
  driver::Mirrored<Element> b(shape.k, shape.n);
  driver::Mirrored<float> c(shape.m, shape.n);
  a.randomise();
  b.randomise();
  multiply(a.device, b.device, c.device);
  return driver::report_product(a, b, c);
}

}  // namespace

int main(int argc, char** argv) {
  const driver::Shape shape = driver::read_shape(argc, argv, 256, 256);
  void (*const fp32)(Matrix, Matrix, Matrix) = matmul;
  void (*const fp16)(MatrixOf<__half>, MatrixOf<__half>, Matrix) = matmul;
  void (*const pointers)(const float*, const float*, float*, int, int, int) = matmul;
  if (fp32 != nullptr) return multiply_once<float>(shape, fp32);
  if (fp16 != nullptr) return multiply_once<__half>(shape, fp16);
  if (pointers != nullptr) {
    return multiply_once<float>(shape, [&](Matrix a, Matrix b, Matrix c) {
      pointers(a.elements, b.elements, c.elements, shape.m, shape.n, shape.k);
    });
  }
  std::fputs("the lab's file defines no matmul with one of the workbook's signatures\n", stderr);
  return EXIT_FAILURE;
}
