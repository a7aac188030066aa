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
  // TODO(stage 1, about 10 lines): compute each element of c that falls to this thread.
}

// a, b and c are on the device. c holds junk on entry.
void matmul(Matrix a, Matrix b, Matrix c) {
  // TODO(stage 1, about 3 lines): launch the kernel, and CHECK the launch.
}
