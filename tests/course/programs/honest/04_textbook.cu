#include "common.h"

#define TILE_WIDTH 16

__global__ void tiled_matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float Mds[TILE_WIDTH][TILE_WIDTH];
  __shared__ float Nds[TILE_WIDTH][TILE_WIDTH];
  int bx = blockIdx.x;  int by = blockIdx.y;
  int tx = threadIdx.x; int ty = threadIdx.y;
  int Row = by * TILE_WIDTH + ty;
  int Col = bx * TILE_WIDTH + tx;
  float value = 0;
  for (int ph = 0; ph < ceil(k / (float)TILE_WIDTH); ++ph) {
    if ((Row < m) && (ph * TILE_WIDTH + tx) < k)
      Mds[ty][tx] = a[Row * k + ph * TILE_WIDTH + tx];
    else Mds[ty][tx] = 0.0f;
    if ((ph * TILE_WIDTH + ty) < k && Col < n)
      Nds[ty][tx] = b[(ph * TILE_WIDTH + ty) * n + Col];
    else Nds[ty][tx] = 0.0f;
    __syncthreads();
    for (int j = 0; j < TILE_WIDTH; ++j) {
      value += Mds[ty][j] * Nds[j][tx];
    }
    __syncthreads();
  }
  if (Row < m && Col < n) c[Row * n + Col] = value;
}

void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  dim3 dimGrid(ceil(n / (float)TILE_WIDTH), ceil(m / (float)TILE_WIDTH), 1);
  dim3 dimBlock(TILE_WIDTH, TILE_WIDTH, 1);
  tiled_matmul<<<dimGrid, dimBlock>>>(a, b, c, m, n, k);
  CHECK(cudaGetLastError());
}
