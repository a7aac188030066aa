// Makes the accesses that stdin lists, for the property test of the race check. Each script is
// "STEPS SHARED" and then, for each step, "ACTION BLOCK THREAD CELL VALUE".
#include <cucpu_control.h>

enum Action { READ, WRITE, ATOMIC, BARRIER, SYNCWARP, SHUFFLE };
struct Step { int action, block, thread, cell; unsigned value; };

__global__ void play(const Step* steps, int count, int* global, bool use_shared) {
  __shared__ int shared[4];
  if (threadIdx.x < 4) shared[threadIdx.x] = 0;
  __syncthreads();
  int* cells = use_shared ? shared : global;
  int sum = 0;
  for (int i = 0; i < count; i++) {
    const Step s = steps[i];
    if (s.block != blockIdx.x) continue;
    if (s.action == BARRIER) __syncthreads();
    if (s.action == SHUFFLE) sum += __shfl_sync(~0u, 0, 0);
    if (s.action == SYNCWARP && threadIdx.x / 32 == s.thread / 32 && (s.value >> threadIdx.x % 32 & 1)) __syncwarp(s.value);
    if (s.thread != threadIdx.x) continue;
    if (s.action == READ) sum += cells[s.cell];
    if (s.action == WRITE) cells[s.cell] = s.value;
    if (s.action == ATOMIC) atomicAdd(&cells[s.cell], 1000);
  }
}

int main() {
  for (int count, use_shared; scanf("%d %d", &count, &use_shared) == 2; cucpu::checkpoint()) {
    Step* steps;
    int* cells;
    cudaMallocManaged(&steps, count * sizeof(Step));
    cudaMalloc(&cells, 4 * sizeof(int));
    cudaMemset(cells, 0, 4 * sizeof(int));
    for (Step* s = steps; s < steps + count; s++) scanf("%d %d %d %d %u", &s->action, &s->block, &s->thread, &s->cell, &s->value);
    play<<<2, 64>>>(steps, count, cells, use_shared);
    cudaFree(steps);
    cudaFree(cells);
  }
}
