// Lab 01: a first kernel. Read docs/labs/01_first_kernel.md, then run ./workbook check 1.
#include "common.h"

// sum = a + b. The launch has exactly one thread for each element, in blocks of any size.
__global__ void add_kernel(const int* a, const int* b, int* sum) {
  // TODO(stage 1, about 2 lines): work out this thread's index, and add that one pair.
}

// c = a * b, all n x n and stored row by row. The launch has exactly one thread for each element
// of c: x counts columns and y counts rows.
__global__ void matmul_kernel(const int* a, const int* b, int* c, int n) {
  // TODO(stage 2, about 5 lines): work out this thread's row and column, and sum n products.
}

// c = a * b on the GPU, in blocks of 2 x 2 threads. a, b and c are host pointers, and n is even.
// Returns the seconds that the kernel alone took.
double matmul_on_gpu(const int* a, const int* b, int* c, int n) {
  // TODO(stage 3, about 20 lines): allocate, copy in, launch and time, copy out, free.
  return 0.0;
}
