// Reverses 32 numbers through shared memory, and forgets the barrier.
#include <cstdio>

__global__ void reverse(int* numbers) {
  __shared__ int tile[32];
  const int i = threadIdx.x;
  tile[i] = numbers[i];
  numbers[i] = tile[31 - i];
}

int main() {
  int* numbers = nullptr;
  cudaMallocManaged(&numbers, 32 * sizeof(int));
  for (int i = 0; i < 32; ++i) numbers[i] = i;
  reverse<<<1, 32>>>(numbers);
  cudaDeviceSynchronize();
  std::puts(numbers[0] == 31 && numbers[31] == 0 ? "PASS" : "FAIL");
  cudaFree(numbers);
}
