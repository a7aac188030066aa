// Lab 07, stage 4. Read docs/labs/07_debugging.md, then run ./workbook check 7.
//
// Bug report: "It has worked for months on our tall tables. With the first wide one, the last
// cudaMemcpy fails with 'invalid argument', although its arguments are plainly right."
#include "common.h"
#include "matrix.h"

__global__ void column_sums_kernel(Matrix m, float* sums) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= m.width) return;
  float sum = 0.0f;
  for (int row = 0; row < m.height; ++row) sum += m.elements[row * m.stride + col];
  sums[col] = sum;
}

// sums[col] = the sum of that column. m is on the device, and sums is on the host.
void column_sums(Matrix m, float* sums) {
  float* device_sums = nullptr;
  CHECK(cudaMalloc(&device_sums, sizeof(float) * m.height));

  column_sums_kernel<<<(m.width + 63) / 64, 64>>>(m, device_sums);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(sums, device_sums, sizeof(float) * m.width, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device_sums));
}
