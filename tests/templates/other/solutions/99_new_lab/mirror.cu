// Lab 99. Read docs/labs/99_new_lab.md, then run ./workbook check 99.
#include "common.h"
#include "matrix.h"

[[maybe_unused]] constexpr int kThreads = 256;

// Each row of out is that row of a, from right to left. One block takes one row.
__global__ void mirror_rows(Matrix a, Matrix out) {
  const int row = blockIdx.x;
  // Neighbouring lanes take neighbouring columns, so a warp reads one run and writes another.
  for (int col = threadIdx.x; col < out.width; col += kThreads) {
    out.elements[row * out.stride + col] = a.elements[row * a.stride + a.width - 1 - col];
  }
}

// a and out are on the device, and have the same sizes. out holds junk on entry.
void mirror(Matrix a, Matrix out) {
  mirror_rows<<<out.height, kThreads>>>(a, out);
  CHECK(cudaGetLastError());
}
