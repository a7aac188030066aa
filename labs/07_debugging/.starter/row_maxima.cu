// Lab 07, stage 1. Read docs/labs/07_debugging.md, then run ./workbook check 7.
//
// Bug report: "It stops with an illegal memory access. The matrix is copied to the device, the
// kernel is guarded, and the same loop works on the CPU."
#include "common.h"
#include "matrix.h"

__global__ void row_maxima_kernel(const Matrix* m, float* maxima) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m->height) return;
  float largest = -INFINITY;
  for (int col = 0; col < m->width; ++col) {
    largest = fmaxf(largest, m->elements[row * m->stride + col]);
  }
  maxima[row] = largest;
}

// maxima[row] = the largest element of that row. Both are on the host, and m.stride == m.width.
void row_maxima(Matrix m, float* maxima) {
  Matrix* device_m = nullptr;
  CHECK(cudaMalloc(&device_m, sizeof(Matrix)));
  CHECK(cudaMemcpy(device_m, &m, sizeof(Matrix), cudaMemcpyHostToDevice));
  float* device_maxima = nullptr;
  CHECK(cudaMalloc(&device_maxima, sizeof(float) * m.height));

  row_maxima_kernel<<<(m.height + 63) / 64, 64>>>(device_m, device_maxima);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(maxima, device_maxima, sizeof(float) * m.height, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device_maxima));
  CHECK(cudaFree(device_m));
}
