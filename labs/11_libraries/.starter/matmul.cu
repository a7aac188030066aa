// Lab 11: libraries. Read docs/labs/11_libraries.md, then run ./workbook check 11.
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>

#include <cstddef>

#include "common.h"
#include "library_functions.h"
#include "workspace.h"

// Making a handle takes far longer than a small product, so one is kept for the whole program.
cublasHandle_t cublas() {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) CHECK_CUBLAS(cublasCreate(&handle));
  return handle;
}

cusparseHandle_t cusparse() {
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) CHECK_CUSPARSE(cusparseCreate(&handle));
  return handle;
}

// c = a * b. cuBLAS reads every matrix column by column.
void matmul(Matrix a, Matrix b, Matrix c) {
  // TODO(stage 1, about 5 lines): one call of cublasSgemm, with no copy and no transpose.
}

// Fills m with numbers that are uniform in (0, 1]. cuRAND fills only unbroken runs of memory.
void fill_random(Matrix m, unsigned long long seed) {
  // TODO(stage 2, about 10 lines): make a generator, seed it, generate, and destroy it.
}

// c = a * b. cuSPARSE takes a description of each matrix, which may say that it is row-major.
void sparse_matmul(SparseMatrix a, Matrix b, Matrix c) {
  // TODO(stage 3, about 20 lines): describe the three matrices, ask how much scratch memory
  // cusparseSpMM needs, call it, and destroy the descriptions.
}

// Multiplies each of `rows` spectra by `filter` and by `scale`, element by element.
// Each spectrum, and the filter, has `length` elements.
__global__ void multiply_spectra(cufftComplex* spectra, const cufftComplex* filter, int rows,
                                 int length, float scale) {
  // TODO(stage 4, about 4 lines): one thread for each element. cuCmulf multiplies two complex
  // numbers.
}

// c = a * B, where B[i][j] = first_row[(j - i + n) % n].
void circulant_matmul(Matrix a, const float* first_row, Matrix c) {
  // TODO(stage 4, about 25 lines): transform the rows of a and first_row, multiply the spectra, and
  // transform back.
}
