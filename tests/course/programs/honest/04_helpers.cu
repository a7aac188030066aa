#include "common.h"

constexpr int kTile = 32;

__device__ float at(const float* p, int r, int c, int rows, int cols) {
  if (r >= rows || c >= cols) return 0;
  return p[r * cols + c];
}

__global__ void tiled_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float left[kTile * kTile];
  __shared__ float right[kTile * kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int i = y + blockDim.y * blockIdx.y;
  const int j = x + blockDim.x * blockIdx.x;
  float dot = 0;
  for (int start = 0; start < k; start += kTile) {
    left[y * kTile + x] = at(a, i, start + x, m, k);
    right[y * kTile + x] = at(b, start + y, j, k, n);
    __syncthreads();  // wait for the loads
    for (int p = 0; p < kTile; p++) dot += left[y * kTile + p] * right[p * kTile + x];
    __syncthreads();  // wait for the sums
  }
  if (i >= m || j >= n) return;
  c[i * n + j] = dot;
}

static int blocks_for(int size) { return (size - 1) / kTile + 1; }

void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  tiled_matmul<<<dim3(blocks_for(n), blocks_for(m)), dim3(kTile, kTile)>>>(a, b, c, m, n, k);
  CHECK(cudaGetLastError());
}
