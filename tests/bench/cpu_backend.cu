// The products that cpu_backend.py times: `program KERNEL M N K`, with sizes that fill whole tiles.
#include <cstdlib>
#include <cstring>

constexpr int kTile = 32;
constexpr int kPatch = 4;  // A thread of `registers` computes kPatch x kPatch outputs.

__global__ void naive(const float* a, const float* b, float* c, int n, int k) {
  const int row = blockIdx.y * kTile + threadIdx.y, col = blockIdx.x * kTile + threadIdx.x;
  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

__global__ void tiled(const float* a, const float* b, float* c, int n, int k) {
  __shared__ float a_tile[kTile][kTile], b_tile[kTile][kTile];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int row = blockIdx.y * kTile + ty, col = blockIdx.x * kTile + tx;
  float sum = 0.0f;
  for (int k0 = 0; k0 < k; k0 += kTile) {
    a_tile[ty][tx] = a[row * k + k0 + tx];
    b_tile[ty][tx] = b[(k0 + ty) * n + col];
    __syncthreads();
    for (int i = 0; i < kTile; ++i) sum += a_tile[ty][i] * b_tile[i][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

__global__ void registers(const float* a, const float* b, float* c, int n, int k) {
  const int row = blockIdx.y * kTile + threadIdx.y * kPatch;
  const int col = blockIdx.x * kTile + threadIdx.x * kPatch;
  float sums[kPatch][kPatch] = {}, left[kPatch], right[kPatch];
  for (int i = 0; i < k; ++i) {
    for (int p = 0; p < kPatch; ++p) {
      left[p] = a[(row + p) * k + i];
      right[p] = b[i * n + col + p];
    }
    for (int p = 0; p < kPatch; ++p) {
      for (int q = 0; q < kPatch; ++q) sums[p][q] += left[p] * right[q];
    }
  }
  for (int p = 0; p < kPatch; ++p) {
    for (int q = 0; q < kPatch; ++q) c[(row + p) * n + col + q] = sums[p][q];
  }
}

float* zeros(int count) {
  float* matrix = nullptr;
  cudaMalloc(&matrix, count * sizeof(float));
  cudaMemset(matrix, 0, count * sizeof(float));
  return matrix;
}

int main(int, char** argv) {
  const int m = std::atoi(argv[2]), n = std::atoi(argv[3]), k = std::atoi(argv[4]);
  float *a = zeros(m * k), *b = zeros(k * n), *c = zeros(m * n);
  const dim3 grid(n / kTile, m / kTile);
  if (std::strcmp(argv[1], "registers") == 0) {
    registers<<<grid, dim3(kTile / kPatch, kTile / kPatch)>>>(a, b, c, n, k);
  } else if (std::strcmp(argv[1], "tiled") == 0) {
    tiled<<<grid, dim3(kTile, kTile)>>>(a, b, c, n, k);
  } else {
    naive<<<grid, dim3(kTile, kTile)>>>(a, b, c, n, k);
  }
  return cudaDeviceReset();
}
