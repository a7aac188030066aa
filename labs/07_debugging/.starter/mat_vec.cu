// Lab 07, stage 5. Read docs/labs/07_debugging.md, then run ./workbook check 7.
//
// Bug report: "Nothing is wrong: it has never failed on my GPU. But a colleague raised kThreads
// to make it faster, and now her results differ from run to run. It must be her card."
#include "common.h"
#include "matrix.h"

constexpr int kThreads = 32;

// Every thread needs all of x, so the block fetches it once, a piece at a time.
__global__ void mat_vec_kernel(Matrix a, const float* x, float* y) {
  __shared__ float piece[kThreads];
  const int lane = threadIdx.x;
  const int row = blockIdx.x * kThreads + lane;
  float sum = 0.0f;
  for (int start = 0; start < a.width; start += kThreads) {
    const int length = min(kThreads, a.width - start);
    if (lane < length) piece[lane] = x[start + lane];
    __syncthreads();
    if (row < a.height) {
      for (int i = 0; i < length; ++i) sum += a.elements[row * a.stride + start + i] * piece[i];
    }
  }
  if (row < a.height) y[row] = sum;
}

// y = a * x. All three are on the device.
void mat_vec(Matrix a, const float* x, float* y) {
  mat_vec_kernel<<<(a.height + kThreads - 1) / kThreads, kThreads>>>(a, x, y);
  CHECK(cudaGetLastError());
}
