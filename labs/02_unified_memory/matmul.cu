// Lab 02: unified memory. Read docs/labs/02_unified_memory.md, then run ./workbook check 2.
#include "common.h"

// Room for n x n ints that both the host and the device can use.
int* allocate_matrix(int n) {
  // TODO(stage 1, about 3 lines): allocate managed memory.
  return nullptr;
}

void free_matrix(int* matrix) {
  // TODO(stage 1, 1 line): give it back.
}

// c = a * b, all n x n. The grid may have more threads than c has elements.
__global__ void matmul_kernel(const int* a, const int* b, int* c, int n) {
  // TODO(stage 2, about 6 lines): bring your kernel from lab 01, and keep spare threads out.
}

// c = a * b for any n, in blocks of 16 x 16. On return the host may read c.
void matmul(const int* a, const int* b, int* c, int n) {
  // TODO(stage 2, about 5 lines): launch enough blocks, CHECK the launch, and wait for it.
}

// How many elements of c differ from a * b, worked out on the host.
int count_errors(const int* a, const int* b, const int* c, int n) {
  // TODO(stage 3, about 8 lines): compute each element with plain loops, and compare.
  return -1;
}

// Starts moving all of an n x n matrix to the current device, if that device can prefetch.
void prefetch_matrix(const int* matrix, int n) {
  // TODO(stage 4, about 5 lines): ask the device whether it can, then call prefetch_async.
}
