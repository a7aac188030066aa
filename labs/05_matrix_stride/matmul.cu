// Lab 05: a Matrix with a stride. Read docs/labs/05_matrix_stride.md, then run ./workbook check 5.
#include <cstdio>
#include <cstdlib>

#include "common.h"
#include "matrix.h"

[[maybe_unused]] constexpr int kTile = 32;

// The element in that row and column. It is a reference, so it can be assigned to.
__host__ __device__ float& at(Matrix m, int row, int col) {
  // TODO(stage 1, 1 line): find the element.
  return *m.elements;
}

// A matrix in the host's memory, with stride == width.
Matrix make_host_matrix(int height, int width) {
  // TODO(stage 1, about 2 lines): allocate the elements with malloc or new.
  return {};
}

// A matrix in the device's memory, with stride >= width.
Matrix make_device_matrix(int height, int width) {
  // TODO(stage 1, about 3 lines): allocate the elements with cudaMalloc.
  return {};
}

void free_host_matrix(Matrix m) {
  // TODO(stage 1, 1 line): give the elements back in the way that they were allocated.
}

void free_device_matrix(Matrix m) {
  // TODO(stage 1, 1 line): give the elements back.
}

// Sets every element of a host matrix.
void fill_matrix(Matrix m, float value) {
  // TODO(stage 1, about 3 lines): leave the padding between the rows alone.
}

// Prints a host matrix: one line for each row, with spaces between the numbers.
void print_matrix(Matrix m, std::FILE* out) {
  // TODO(stage 1, about 4 lines): use std::fprintf(out, ...) with %g.
}

// Copies the elements. The two have one shape, but each has its own stride and may be on the host
// or on the device.
void copy_matrix(Matrix to, Matrix from) {
  // TODO(stage 1, about 3 lines): one call of cudaMemcpy2D does it.
}

// A view of the height x width part of m whose top left corner is (row, col). It copies nothing.
__host__ __device__ Matrix sub_matrix(Matrix m, int row, int col, int height, int width) {
  // TODO(stage 2, 1 line): which of the four fields stays as it is?
  return m;
}

__global__ void add_kernel(Matrix a, Matrix b, Matrix c) {
  // TODO(stage 2, about 3 lines): one thread for each element.
}

// c = a + b, for device matrices of one shape.
void add(Matrix a, Matrix b, Matrix c) {
  // TODO(stage 2, about 4 lines): launch add_kernel.
}

__global__ void tiled_matmul(Matrix a, Matrix b, Matrix c) {
  // TODO(stage 3, about 15 lines): bring your kernel from lab 04, and let at() do the indexing.
}

// c = a * b, for device matrices or views of them. c holds junk on entry.
void matmul(Matrix a, Matrix b, Matrix c) {
  // TODO(stage 3, about 4 lines): launch enough blocks to cover c.
}
