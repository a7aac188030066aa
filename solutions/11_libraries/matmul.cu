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
  // Read that way, our matrices are their own transposes, and c' = b' * a'. So b goes first.
  const float one = 1.0f;
  const float zero = 0.0f;
  CHECK_CUBLAS(cublasSgemm(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, c.width, c.height, a.width, &one,
                           b.elements, b.stride, a.elements, a.stride, &zero, c.elements,
                           c.stride));
}

// Fills m with numbers that are uniform in (0, 1]. cuRAND fills only unbroken runs of memory.
void fill_random(Matrix m, unsigned long long seed) {
  const std::size_t row_bytes = sizeof(float) * m.width;
  auto* packed = static_cast<float*>(workspace(row_bytes * m.height));
  curandGenerator_t generator = nullptr;
  CHECK_CURAND(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  CHECK_CURAND(curandSetPseudoRandomGeneratorSeed(generator, seed));
  CHECK_CURAND(curandGenerateUniform(generator, packed, std::size_t{1} * m.height * m.width));
  CHECK(cudaMemcpy2D(m.elements, sizeof(float) * m.stride, packed, row_bytes, row_bytes, m.height,
                     cudaMemcpyDefault));
  CHECK_CURAND(curandDestroyGenerator(generator));
}

// c = a * b. cuSPARSE takes a description of each matrix, which may say that it is row-major.
void sparse_matmul(SparseMatrix a, Matrix b, Matrix c) {
  cusparseSpMatDescr_t a_info = nullptr;
  cusparseDnMatDescr_t b_info = nullptr;
  cusparseDnMatDescr_t c_info = nullptr;
  CHECK_CUSPARSE(cusparseCreateCsr(&a_info, a.height, a.width, a.entries, a.row_starts, a.columns,
                                   a.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                   CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  CHECK_CUSPARSE(cusparseCreateDnMat(&b_info, b.height, b.width, b.stride, b.elements, CUDA_R_32F,
                                     CUSPARSE_ORDER_ROW));
  CHECK_CUSPARSE(cusparseCreateDnMat(&c_info, c.height, c.width, c.stride, c.elements, CUDA_R_32F,
                                     CUSPARSE_ORDER_ROW));

  constexpr cusparseOperation_t kAsItIs = CUSPARSE_OPERATION_NON_TRANSPOSE;
  const float one = 1.0f;
  const float zero = 0.0f;
  std::size_t bytes = 0;
  CHECK_CUSPARSE(cusparseSpMM_bufferSize(cusparse(), kAsItIs, kAsItIs, &one, a_info, b_info, &zero,
                                         c_info, CUDA_R_32F, CUSPARSE_SPMM_ALG_DEFAULT, &bytes));
  CHECK_CUSPARSE(cusparseSpMM(cusparse(), kAsItIs, kAsItIs, &one, a_info, b_info, &zero, c_info,
                              CUDA_R_32F, CUSPARSE_SPMM_ALG_DEFAULT, workspace(bytes)));

  CHECK_CUSPARSE(cusparseDestroySpMat(a_info));
  CHECK_CUSPARSE(cusparseDestroyDnMat(b_info));
  CHECK_CUSPARSE(cusparseDestroyDnMat(c_info));
}

// Multiplies each of `rows` spectra by `filter` and by `scale`, element by element.
// Each spectrum, and the filter, has `length` elements.
__global__ void multiply_spectra(cufftComplex* spectra, const cufftComplex* filter, int rows,
                                 int length, float scale) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= std::size_t{1} * rows * length) return;
  const cufftComplex product = cuCmulf(spectra[i], filter[i % length]);
  spectra[i] = {scale * product.x, scale * product.y};
}

// c = a * B, where B[i][j] = first_row[(j - i + n) % n].
void circulant_matmul(Matrix a, const float* first_row, Matrix c) {
  const int m = a.height;
  const int n = a.width;
  const int length = n / 2 + 1;  // The other half of a real row's spectrum mirrors this one.
  const std::size_t row_bytes = sizeof(float) * n;

  // cuFFT needs 8-byte alignment, which a view may lack, so it works on packed copies.
  // first_row goes below the rows of a, and one batch transforms them all.
  const std::size_t rows = m + 1;
  auto* spectra = static_cast<cufftComplex*>(
      workspace(rows * length * sizeof(cufftComplex) + rows * row_bytes));
  auto* packed = reinterpret_cast<float*>(spectra + rows * length);
  CHECK(cudaMemcpy2D(packed, row_bytes, a.elements, sizeof(float) * a.stride, row_bytes, m,
                     cudaMemcpyDefault));
  CHECK(cudaMemcpy(packed + (rows - 1) * n, first_row, row_bytes, cudaMemcpyDefault));

  cufftHandle forward = 0;
  cufftHandle backward = 0;
  CHECK_CUFFT(cufftPlan1d(&forward, n, CUFFT_R2C, m + 1));
  CHECK_CUFFT(cufftPlan1d(&backward, n, CUFFT_C2R, m));
  CHECK_CUFFT(cufftExecR2C(forward, packed, spectra));
  // Forward and back multiplies everything by n.
  const std::size_t count = (rows - 1) * length;
  multiply_spectra<<<(count + 255) / 256, 256>>>(spectra, spectra + count, m, length, 1.0f / n);
  CHECK(cudaGetLastError());
  CHECK_CUFFT(cufftExecC2R(backward, spectra, packed));
  CHECK(cudaMemcpy2D(c.elements, sizeof(float) * c.stride, packed, row_bytes, row_bytes, m,
                     cudaMemcpyDefault));
  CHECK_CUFFT(cufftDestroy(forward));
  CHECK_CUFFT(cufftDestroy(backward));
}
