// One tiling, two buffers with a barrier on each side of the arithmetic, 4-byte copies only, and
// slices of k that add themselves to a cleared c.
#include <algorithm>

#include "async_copy.h"
#include "common.h"
#include "matrix.h"

constexpr int kSide = 64;
constexpr int kDepth = 8;
constexpr int kThreads = 64;  // Two warps, one above the other.

struct alignas(16) Tiles {
  float a[kDepth][kSide + 4];
  float b[kDepth][kSide];
};

__device__ float* at(Matrix m, long long row, int col) { return m.elements + row * m.stride + col; }

__device__ void start_loading(Tiles& tiles, Matrix a, Matrix b, int k0, int k_end) {
  for (int e = threadIdx.x; e < kSide * kDepth; e += kThreads) {
    const int row = blockIdx.y * kSide + e / kDepth;
    const int col = blockIdx.x * kSide + e % kSide;
    copy_async_or_zero(&tiles.a[e % kDepth][e / kDepth], at(a, row, k0 + e % kDepth),
                       row < a.height && k0 + e % kDepth < k_end);
    copy_async_or_zero(&tiles.b[e / kSide][e % kSide], at(b, k0 + e / kSide, col),
                       col < b.width && k0 + e / kSide < k_end);
  }
  commit_copies();
}

__device__ void read8(float* to, const float* from, int gap) {
  for (int half = 0; half < 2; ++half) {
    const float4 four = *reinterpret_cast<const float4*>(from + half * gap);
    to[4 * half] = four.x, to[4 * half + 1] = four.y;
    to[4 * half + 2] = four.z, to[4 * half + 3] = four.w;
  }
}

__global__ void product(Matrix a, Matrix b, Matrix c, int slice_depth) {
  __shared__ Tiles tiles[2];
  const int lane = threadIdx.x % 32;
  const int top = threadIdx.x / 32 * 32 + 4 * (lane / 16 * 2 + lane / 2 % 2);
  const int left = 4 * (lane / 4 % 4 * 2 + lane % 2);
  const int k_begin = blockIdx.z * slice_depth;
  const int k_end = min(a.width, k_begin + slice_depth);

  float sums[8][8] = {};
  start_loading(tiles[0], a, b, k_begin, k_end);
  for (int k0 = k_begin, now = 0; k0 < k_end; k0 += kDepth, now ^= 1) {
    if (k0 + kDepth < k_end) {
      start_loading(tiles[now ^ 1], a, b, k0 + kDepth, k_end);
      wait_for_copies<1>();
    } else {
      wait_for_copies<0>();
    }
    __syncthreads();
    for (int k = 0; k < kDepth; ++k) {
      float column[8];
      float row[8];
      read8(column, &tiles[now].a[k][top], 16);
      read8(row, &tiles[now].b[k][left], 32);
      for (int i = 0; i < 64; ++i) sums[i / 8][i % 8] += column[i / 8] * row[i % 8];
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j < 8; ++j) {
      const int row = blockIdx.y * kSide + top + i / 4 * 16 + i % 4;
      const int col = blockIdx.x * kSide + left + j / 4 * 32 + j % 4;
      if (row < c.height && col < c.width) atomicAdd(at(c, row, col), sums[i][j]);
    }
  }
}

void matmul(Matrix a, Matrix b, Matrix c) {
  cudaDeviceProp device{};
  CHECK(cudaGetDeviceProperties(&device, 0));
  dim3 grid((c.width + kSide - 1) / kSide, (c.height + kSide - 1) / kSide);
  const int wanted = std::max<int>(1, device.multiProcessorCount / (grid.x * grid.y));
  const int slice_depth = std::max(64, (a.width + wanted - 1) / wanted);
  grid.z = (a.width + slice_depth - 1) / slice_depth;
  CHECK(cudaMemset2D(c.elements, sizeof(float) * c.stride, 0, sizeof(float) * c.width, c.height));
  product<<<grid, kThreads>>>(a, b, c, slice_depth);
  CHECK(cudaGetLastError());
}

int matmul_tilings() { return 1; }

void matmul_with_tiling(int /*tiling*/, Matrix a, Matrix b, Matrix c) { matmul(a, b, c); }
