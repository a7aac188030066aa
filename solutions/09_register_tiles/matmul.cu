// Lab 09: register tiles. Read docs/labs/09_register_tiles.md, then run ./workbook check 9.
#include <cstddef>
#include <cstdint>

#include "common.h"
#include "matrix.h"

// A block computes kRows x kCols of c, and takes kDepth of k in each step.
// Each of its threads keeps kThreadRows x kThreadCols sums in registers.
constexpr int kRows = 128;
constexpr int kCols = 128;
[[maybe_unused]] constexpr int kDepth = 32;
constexpr int kThreadRows = 8;
constexpr int kThreadCols = 8;
constexpr int kThreadsAcross = kCols / kThreadCols;
constexpr int kThreads = kRows / kThreadRows * kThreadsAcross;

using Sums = float[kThreadRows][kThreadCols];

// One step's part of a and of b, in shared memory.
struct alignas(16) Tiles {
  float a[kDepth][kRows + 4];  // Transposed, so that a thread's rows are neighbours.
  float b[kDepth][kCols];
};

// Elements (row, col) to (row, col + 3) of m, with zeros for those past an edge.
__device__ float4 load4(Matrix m, int row, int col) {
  float4 four = {0.0f, 0.0f, 0.0f, 0.0f};
  if (row >= m.height) return four;
  const float* from = m.elements + static_cast<std::size_t>(row) * m.stride + col;
  if (col + 3 < m.width && reinterpret_cast<std::uintptr_t>(from) % 16 == 0) {
    return *reinterpret_cast<const float4*>(from);
  }
  if (col < m.width) four.x = from[0];
  if (col + 1 < m.width) four.y = from[1];
  if (col + 2 < m.width) four.z = from[2];
  if (col + 3 < m.width) four.w = from[3];
  return four;
}

// The whole block fills the tiles for one step: a's from (row0, k0), and b's from (k0, col0).
__device__ void load_tiles(Tiles& tiles, Matrix a, Matrix b, int row0, int col0, int k0) {
  static_assert(kThreads == 2 * kRows && kDepth % 8 == 0);
  constexpr int kBRowsAtOnce = kThreads / (kCols / 4);
  // Two lanes share a sector of a. Their stores are 4 rows of the tile, and so 16 banks, apart.
  const int a_row = threadIdx.x / 2;
  const int a_k = threadIdx.x % 2 * 4;
  const int b_k = threadIdx.x / (kCols / 4);
  const int b_col = threadIdx.x % (kCols / 4) * 4;

  // All loads come before the first store, so that the thread waits for memory only once.
  float4 from_a[kDepth / 8];
  float4 from_b[kDepth / kBRowsAtOnce];
#pragma unroll
  for (int i = 0; i < kDepth / 8; ++i) from_a[i] = load4(a, row0 + a_row, k0 + a_k + 8 * i);
#pragma unroll
  for (int i = 0; i < kDepth / kBRowsAtOnce; ++i) {
    from_b[i] = load4(b, k0 + b_k + kBRowsAtOnce * i, col0 + b_col);
  }
#pragma unroll
  for (int i = 0; i < kDepth / 8; ++i) {
    tiles.a[a_k + 8 * i][a_row] = from_a[i].x;
    tiles.a[a_k + 8 * i + 1][a_row] = from_a[i].y;
    tiles.a[a_k + 8 * i + 2][a_row] = from_a[i].z;
    tiles.a[a_k + 8 * i + 3][a_row] = from_a[i].w;
  }
#pragma unroll
  for (int i = 0; i < kDepth / kBRowsAtOnce; ++i) {
    *reinterpret_cast<float4*>(&tiles.b[b_k + kBRowsAtOnce * i][b_col]) = from_b[i];
  }
}

// The row of the block's tile that this thread's sums[i] belongs to.
__device__ int tile_row(int i) {
  // Neighbouring rows, so that one 16-byte read of a's tile serves four of them.
  return threadIdx.x / kThreadsAcross * kThreadRows + i;
}

// The column of the block's tile that this thread's sums[i][j] belongs to.
__device__ int tile_col(int j) {
  // In runs of four, so that neighbouring lanes read neighbouring 16-byte pieces of the tile.
  return j / 4 * (4 * kThreadsAcross) + threadIdx.x % kThreadsAcross * 4 + j % 4;
}

// Adds the product of the two tiles to this thread's sums.
__device__ void multiply_tiles(Sums& sums, const Tiles& tiles) {
  const auto read4 = [](float* to, const float& first) {
    const float4 four = reinterpret_cast<const float4&>(first);
    to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
  };
#pragma unroll
  for (int k = 0; k < kDepth; ++k) {
    float from_a[kThreadRows];
    float from_b[kThreadCols];
#pragma unroll
    for (int i = 0; i < kThreadRows; i += 4) read4(&from_a[i], tiles.a[k][tile_row(i)]);
#pragma unroll
    for (int j = 0; j < kThreadCols; j += 4) read4(&from_b[j], tiles.b[k][tile_col(j)]);
#pragma unroll
    for (int i = 0; i < kThreadRows; ++i) {
#pragma unroll
      for (int j = 0; j < kThreadCols; ++j) sums[i][j] += from_a[i] * from_b[j];
    }
  }
}

// The bounds leave room in an SM's registers for two blocks: one multiplies while the other loads.
__global__ void __launch_bounds__(kThreads, 2) register_matmul(Matrix a, Matrix b, Matrix c) {
  __shared__ Tiles tiles;
  const int tiles_across = (c.width - 1) / kCols + 1;
  const int row0 = blockIdx.x / tiles_across * kRows;
  const int col0 = blockIdx.x % tiles_across * kCols;

  Sums sums = {};
  for (int k_left = a.width; k_left > 0; k_left -= kDepth) {
    load_tiles(tiles, a, b, row0, col0, a.width - k_left);
    __syncthreads();  // Both tiles are complete before anyone reads them.
    multiply_tiles(sums, tiles);
    __syncthreads();  // Everyone has finished reading before the next step overwrites them.
  }

#pragma unroll
  for (int i = 0; i < kThreadRows; ++i) {
#pragma unroll
    for (int j = 0; j < kThreadCols; ++j) {
      const int row = row0 + tile_row(i);
      const int col = col0 + tile_col(j);
      if (row < c.height && col < c.width) {
        c.elements[static_cast<std::size_t>(row) * c.stride + col] = sums[i][j];
      }
    }
  }
}

// c = a * b. The elements of all three are on the device, and c holds junk on entry.
void matmul(Matrix a, Matrix b, Matrix c) {
  // One dimension, because a grid's y ends at 65535.
  const int blocks = ((c.height - 1) / kRows + 1) * ((c.width - 1) / kCols + 1);
  register_matmul<<<blocks, kThreads>>>(a, b, c);
  CHECK(cudaGetLastError());
}
