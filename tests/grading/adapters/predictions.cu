#include "adapter.h"

int predict_sectors(int first, int step);
int predict_wavefronts(int first, int step);

constexpr int kProbedFloats = 2304;

// The request that a prediction is about, once in each memory. The counters say what it costs.
__global__ void probe_global(const float* data, float* out, int first, int step) {
  out[threadIdx.x] = data[first + threadIdx.x * step];
}

__global__ void probe_shared(float* out, int first, int step) {
  __shared__ float data[kProbedFloats];
  for (int i = threadIdx.x; i < kProbedFloats; i += 32) data[i] = 0.0f;
  __syncthreads();
  out[threadIdx.x] = data[first + threadIdx.x * step];
}

static void probe(const float* data, float* out, int first, int step) {
  probe_global<<<1, 32>>>(data, out, first, step);
  probe_shared<<<1, 32>>>(out, first, step);
}

EXPORT(predict_sectors);
EXPORT(predict_wavefronts);
EXPORT(probe);
