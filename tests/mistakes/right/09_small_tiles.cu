// Tiles of 64 x 64 x 8, in flat arrays, with 16 x 8 threads that keep 8 x 4 sums each.
#include <cstdint>

#include "common.h"
#include "matrix.h"

constexpr int kSide = 64;
constexpr int kDepth = 8;
constexpr int kPitch = kSide + 4;

__device__ float4 fetch(Matrix m, int row, int col) {
  const float* from = m.elements + static_cast<long long>(row) * m.stride + col;
  const int count = row < m.height ? m.width - col : 0;
  if (count >= 4 && reinterpret_cast<std::uintptr_t>(from) % sizeof(float4) == 0) {
    return *reinterpret_cast<const float4*>(from);
  }
  return make_float4(count > 0 ? from[0] : 0, count > 1 ? from[1] : 0, count > 2 ? from[2] : 0,
                     count > 3 ? from[3] : 0);
}

__global__ void product(Matrix a, Matrix b, Matrix c) {
  __shared__ __align__(16) float a_tile[kDepth * kPitch];
  __shared__ float4 b_tile[kDepth][kSide / 4];
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  const int top = blockIdx.y * kSide;
  const int col = blockIdx.x * kSide + 4 * threadIdx.x;

  float sums[8][4] = {};
  for (int k0 = 0; k0 < a.width; k0 += kDepth) {
    const float4 of_a = fetch(a, top + thread / 2, k0 + thread % 2 * 4);
    float* to = a_tile + thread % 2 * 4 * kPitch + thread / 2;
    to[0] = of_a.x;
    to[kPitch] = of_a.y;
    to[2 * kPitch] = of_a.z;
    to[3 * kPitch] = of_a.w;
    b_tile[threadIdx.y][threadIdx.x] = fetch(b, k0 + threadIdx.y, col);
    __syncthreads();
    for (int k = 0; k < kDepth; ++k) {
      const float4* column = reinterpret_cast<float4*>(a_tile + k * kPitch) + 2 * threadIdx.y;
      const float4 upper = column[0];
      const float4 lower = column[1];
      const float4 row = b_tile[k][threadIdx.x];
      const float left[] = {upper.x, upper.y, upper.z, upper.w, lower.x, lower.y, lower.z, lower.w};
      const float right[] = {row.x, row.y, row.z, row.w};
      for (int j = 0; j < 4; ++j) {
        for (int i = 0; i < 8; ++i) sums[i][j] = fmaf(left[i], right[j], sums[i][j]);
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; ++i) {
    const long long row = top + 8 * threadIdx.y + i;
    for (int j = 0; j < 4; ++j) {
      if (row < c.height && col + j < c.width) c.elements[row * c.stride + col + j] = sums[i][j];
    }
  }
}

void matmul(Matrix a, Matrix b, Matrix c) {
  const dim3 grid((c.width + kSide - 1) / kSide, (c.height + kSide - 1) / kSide);
  product<<<grid, dim3(16, 8)>>>(a, b, c);
  CHECK(cudaGetLastError());
}
