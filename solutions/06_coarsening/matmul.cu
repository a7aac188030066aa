// Lab 06: coarsening. Read docs/labs/06_coarsening.md, then run ./workbook check 6.
#include "common.h"
#include "matrix.h"

[[maybe_unused]] constexpr int BLOCK_SIZE = 16;

// A block of BLOCK_SIZE x BLOCK_SIZE threads computes one FOOTPRINT_SIZE x FOOTPRINT_SIZE tile of
// c = a * b. The footprint is a multiple of the block's side.
template <int FOOTPRINT_SIZE>
__global__ void coarsened_matmul(Matrix a, Matrix b, Matrix c) {
  constexpr int kEach = FOOTPRINT_SIZE / BLOCK_SIZE;  // A thread has kEach x kEach outputs.
  __shared__ float a_tile[FOOTPRINT_SIZE][FOOTPRINT_SIZE];
  __shared__ float b_tile[FOOTPRINT_SIZE][FOOTPRINT_SIZE];
  const int top = blockIdx.y * FOOTPRINT_SIZE;
  const int left = blockIdx.x * FOOTPRINT_SIZE;

  // A thread's elements lie BLOCK_SIZE apart, so that neighbouring threads touch neighbours.
  const auto y_of = [](int i) -> int { return i * BLOCK_SIZE + threadIdx.y; };
  const auto x_of = [](int j) -> int { return j * BLOCK_SIZE + threadIdx.x; };
  const auto element_or_zero = [](const Matrix& m, int row, int col) {
    return (row < m.height && col < m.width) ? m.elements[row * m.stride + col] : 0.0f;
  };

  // These loops have constant bounds, so nvcc unrolls them and keeps the sums in registers.
  float sums[kEach][kEach] = {};
  for (int k0 = 0; k0 < a.width; k0 += FOOTPRINT_SIZE) {
    for (int i = 0; i < kEach; ++i) {
      for (int j = 0; j < kEach; ++j) {
        a_tile[y_of(i)][x_of(j)] = element_or_zero(a, top + y_of(i), k0 + x_of(j));
        b_tile[y_of(i)][x_of(j)] = element_or_zero(b, k0 + y_of(i), left + x_of(j));
      }
    }
    __syncthreads();  // Both tiles are complete before anyone reads them.

#pragma unroll
    for (int k = 0; k < FOOTPRINT_SIZE; ++k) {
      for (int i = 0; i < kEach; ++i) {
        for (int j = 0; j < kEach; ++j) sums[i][j] += a_tile[y_of(i)][k] * b_tile[k][x_of(j)];
      }
    }
    __syncthreads();  // Everyone has finished reading before the next step overwrites them.
  }

  for (int i = 0; i < kEach; ++i) {
    for (int j = 0; j < kEach; ++j) {
      const int row = top + y_of(i);
      const int col = left + x_of(j);
      if (row < c.height && col < c.width) c.elements[row * c.stride + col] = sums[i][j];
    }
  }
}

template <int FOOTPRINT_SIZE>
void launch(Matrix a, Matrix b, Matrix c) {
  const dim3 block(BLOCK_SIZE, BLOCK_SIZE);
  const dim3 grid((c.width + FOOTPRINT_SIZE - 1) / FOOTPRINT_SIZE,
                  (c.height + FOOTPRINT_SIZE - 1) / FOOTPRINT_SIZE);
  coarsened_matmul<FOOTPRINT_SIZE><<<grid, block>>>(a, b, c);
  CHECK(cudaGetLastError());
}

// A template's argument must be known when compiling, so each footprint is a kernel of its own.
void matmul_with_footprint(Matrix a, Matrix b, Matrix c, int footprint) {
  if (footprint == 16) launch<16>(a, b, c);
  if (footprint == 32) launch<32>(a, b, c);
  if (footprint == 48) launch<48>(a, b, c);
  if (footprint == 64) launch<64>(a, b, c);
}

void matmul(Matrix a, Matrix b, Matrix c) { matmul_with_footprint(a, b, c, 32); }
