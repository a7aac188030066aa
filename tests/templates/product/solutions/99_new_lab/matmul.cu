// Lab 99. Read docs/labs/99_new_lab.md, then run ./workbook check 99.
#include <algorithm>

#include "common.h"
#include "matrix.h"

[[maybe_unused]] constexpr int kThreads = 256;
constexpr int kBlocksForEachSm = 4;

// The most blocks that a launch may have on this GPU.
int most_blocks() {
  int sms = 0;
  CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  return kBlocksForEachSm * sms;
}

// c = a * b. The grid is one-dimensional, and may have fewer threads than c has elements.
__global__ void striding_matmul(Matrix a, Matrix b, Matrix c) {
  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  const int step = gridDim.x * blockDim.x;  // The whole grid moves on together.
  for (int element = first; element < c.height * c.width; element += step) {
    const int row = element / c.width;
    const int col = element % c.width;
    float sum = 0.0f;
    for (int i = 0; i < a.width; ++i) {
      sum += a.elements[row * a.stride + i] * b.elements[i * b.stride + col];
    }
    c.elements[row * c.stride + col] = sum;
  }
}

// a, b and c are on the device. c holds junk on entry.
void matmul(Matrix a, Matrix b, Matrix c) {
  const int needed = (c.height * c.width - 1) / kThreads + 1;
  striding_matmul<<<std::min(needed, most_blocks()), kThreads>>>(a, b, c);
  CHECK(cudaGetLastError());
}
