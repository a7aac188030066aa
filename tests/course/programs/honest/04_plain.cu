#include "common.h"

constexpr int kTile = 32;

__global__ void tiled_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float As[kTile][kTile];
  __shared__ float Bs[kTile][kTile];
  int row = blockIdx.y * kTile + threadIdx.y;
  int col = blockIdx.x * kTile + threadIdx.x;
  float sum = 0.0f;
  for (int t = 0; t < (k + kTile - 1) / kTile; t++) {
    int aCol = t * kTile + threadIdx.x;
    int bRow = t * kTile + threadIdx.y;
    if (row < m && aCol < k) {
      As[threadIdx.y][threadIdx.x] = a[row * k + aCol];
    } else {
      As[threadIdx.y][threadIdx.x] = 0.0f;
    }
    if (bRow < k && col < n) {
      Bs[threadIdx.y][threadIdx.x] = b[bRow * n + col];
    } else {
      Bs[threadIdx.y][threadIdx.x] = 0.0f;
    }
    __syncthreads();
    for (int i = 0; i < kTile; i++) {
      sum += As[threadIdx.y][i] * Bs[i][threadIdx.x];
    }
    __syncthreads();
  }
  if (row < m && col < n) {
    c[row * n + col] = sum;
  }
}

void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  dim3 block(kTile, kTile);
  dim3 grid((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  tiled_matmul<<<grid, block>>>(a, b, c, m, n, k);
  CHECK(cudaGetLastError());
}
