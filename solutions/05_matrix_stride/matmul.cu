// Lab 05: a Matrix with a stride. Read docs/labs/05_matrix_stride.md, then run ./workbook check 5.
#include <cstdio>
#include <cstdlib>

#include "common.h"
#include "matrix.h"

[[maybe_unused]] constexpr int kTile = 32;

// The element in that row and column. It is a reference, so it can be assigned to.
__host__ __device__ float& at(Matrix m, int row, int col) {
  // Rows are a stride apart, whatever the width.
  return m.elements[row * m.stride + col];
}

// A matrix in the host's memory, with stride == width.
Matrix make_host_matrix(int height, int width) {
  float* elements = new float[static_cast<size_t>(height) * width];
  return {width, height, width, elements};
}

// A matrix in the device's memory, with stride >= width.
Matrix make_device_matrix(int height, int width) {
  float* elements = nullptr;
  CHECK(cudaMalloc(&elements, sizeof(float) * height * width));
  return {width, height, width, elements};
}

void free_host_matrix(Matrix m) {
  // It must match the new[] above.
  delete[] m.elements;
}

void free_device_matrix(Matrix m) {
  // Only for a matrix that owns its elements, never for a view of part of one.
  CHECK(cudaFree(m.elements));
}

// Sets every element of a host matrix.
void fill_matrix(Matrix m, float value) {
  for (int row = 0; row < m.height; ++row) {
    for (int col = 0; col < m.width; ++col) at(m, row, col) = value;
  }
}

// Prints a host matrix: one line for each row, with spaces between the numbers.
void print_matrix(Matrix m, std::FILE* out) {
  for (int row = 0; row < m.height; ++row) {
    for (int col = 0; col < m.width; ++col) std::fprintf(out, " %6g", at(m, row, col));
    std::fprintf(out, "\n");
  }
}

// Copies the elements. The two have one shape, but each has its own stride and may be on the host
// or on the device.
void copy_matrix(Matrix to, Matrix from) {
  CHECK(cudaMemcpy2D(to.elements, sizeof(float) * to.stride, from.elements,
                     sizeof(float) * from.stride, sizeof(float) * from.width, from.height,
                     cudaMemcpyDefault));
}

// A view of the height x width part of m whose top left corner is (row, col). It copies nothing.
__host__ __device__ Matrix sub_matrix(Matrix m, int row, int col, int height, int width) {
  // The rows are still m's rows, so they are still m.stride apart.
  return {width, height, m.stride, &at(m, row, col)};
}

__global__ void add_kernel(Matrix a, Matrix b, Matrix c) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < c.height && col < c.width) at(c, row, col) = at(a, row, col) + at(b, row, col);
}

// c = a + b, for device matrices of one shape.
void add(Matrix a, Matrix b, Matrix c) {
  const dim3 block(32, 8);
  const dim3 grid((c.width + block.x - 1) / block.x, (c.height + block.y - 1) / block.y);
  add_kernel<<<grid, block>>>(a, b, c);
  CHECK(cudaGetLastError());
}

__global__ void tiled_matmul(Matrix a, Matrix b, Matrix c) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int row = blockIdx.y * kTile + ty;
  const int col = blockIdx.x * kTile + tx;

  float sum = 0.0f;
  for (int k0 = 0; k0 < a.width; k0 += kTile) {
    // The guards use widths: what lies between the width and the stride is not ours.
    a_tile[ty][tx] = (row < a.height && k0 + tx < a.width) ? at(a, row, k0 + tx) : 0.0f;
    b_tile[ty][tx] = (k0 + ty < b.height && col < b.width) ? at(b, k0 + ty, col) : 0.0f;
    __syncthreads();  // Both tiles are complete before anyone reads them.

    for (int i = 0; i < kTile; ++i) sum += a_tile[ty][i] * b_tile[i][tx];
    __syncthreads();  // Everyone has finished reading before the next step overwrites them.
  }
  if (row < c.height && col < c.width) at(c, row, col) = sum;
}

// c = a * b, for device matrices or views of them. c holds junk on entry.
void matmul(Matrix a, Matrix b, Matrix c) {
  const dim3 block(kTile, kTile);
  const dim3 grid((c.width + kTile - 1) / kTile, (c.height + kTile - 1) / kTile);
  tiled_matmul<<<grid, block>>>(a, b, c);
  CHECK(cudaGetLastError());
}
