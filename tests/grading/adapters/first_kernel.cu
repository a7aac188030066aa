#include "adapter.h"

__global__ void add_kernel(const int* a, const int* b, int* sum);
__global__ void matmul_kernel(const int* a, const int* b, int* c, int n);
double matmul_on_gpu(const int* a, const int* b, int* c, int n);

static void launch_add_kernel(int blocks, int threads, const int* a, const int* b, int* sum) {
  add_kernel<<<blocks, threads>>>(a, b, sum);
}

static void launch_matmul_kernel(int width, int height, const int* a, const int* b, int* c, int n) {
  matmul_kernel<<<dim3(n / width, n / height), dim3(width, height)>>>(a, b, c, n);
}

EXPORT(launch_add_kernel);
EXPORT(launch_matmul_kernel);
EXPORT(matmul_on_gpu);
