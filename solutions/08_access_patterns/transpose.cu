// Lab 08, stages 3 and 4. Read docs/labs/08_access_patterns.md, then run ./workbook check 8.
#include "common.h"
#include "matrix.h"

[[maybe_unused]] constexpr int kTile = 32;

// One block moves one kTile x kTile tile of a to its place in out.
__global__ void tiled_transpose(Matrix a, Matrix out) {
  // The spare column moves each row one bank on, so a column's 32 words lie in 32 banks.
  __shared__ float tile[kTile][kTile + 1];
  const int tx = threadIdx.x;
  const int top = blockIdx.y * kTile;  // The tile's corner in a. In out it is (left, top).
  const int left = blockIdx.x * kTile;

  for (int y = threadIdx.y; y < kTile; y += blockDim.y) {
    if (top + y < a.height && left + tx < a.width) {
      tile[y][tx] = a.elements[(top + y) * a.stride + left + tx];
    }
  }
  __syncthreads();  // Each thread goes on to read what others wrote.

  for (int y = threadIdx.y; y < kTile; y += blockDim.y) {
    if (left + y < out.height && top + tx < out.width) {
      out.elements[(left + y) * out.stride + top + tx] = tile[tx][y];
    }
  }
}

// out (a.width x a.height) = a with rows and columns exchanged. Both are on the device.
void transpose(Matrix a, Matrix out) {
  const dim3 block(kTile, 8);  // Four elements a thread keep more loads in flight than one.
  const dim3 grid((a.width + kTile - 1) / kTile, (a.height + kTile - 1) / kTile);
  tiled_transpose<<<grid, block>>>(a, out);
  CHECK(cudaGetLastError());
}
