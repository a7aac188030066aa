// Lab 07, stage 3. Read docs/labs/07_debugging.md, then run ./workbook check 7.
//
// Bug report: "It passed all my tests, from 2 x 2 up to 4096 x 4096. On real data the result is
// scrambled, and sometimes another matrix changes too."
#include "common.h"
#include "matrix.h"

__global__ void transpose_kernel(Matrix a, Matrix out) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= a.height || col >= a.width) return;
  out.elements[col * a.width + row] = a.elements[row * a.stride + col];
}

// out (a.width x a.height) = a with rows and columns exchanged. Both are on the device.
void transpose(Matrix a, Matrix out) {
  const dim3 block(16, 16);
  const dim3 grid((a.width + 15) / 16, (a.height + 15) / 16);
  transpose_kernel<<<grid, block>>>(a, out);
  CHECK(cudaGetLastError());
}
