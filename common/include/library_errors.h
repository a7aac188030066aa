// Names and meanings for the status codes of cuRAND and cuFFT, which have no function for that.
// The codes are numbers here so that neither library's header is needed.
#pragma once

#include <cstddef>

namespace workbook {

struct LibraryError {
  int code;
  const char* name;
  const char* meaning;
};

inline constexpr LibraryError kCurandErrors[] = {
    {100, "CURAND_STATUS_VERSION_MISMATCH", "the header and the library differ in version"},
    {101, "CURAND_STATUS_NOT_INITIALIZED", "the generator was never created"},
    {102, "CURAND_STATUS_ALLOCATION_FAILED", "out of memory"},
    {103, "CURAND_STATUS_TYPE_ERROR", "this kind of generator cannot do that"},
    {104, "CURAND_STATUS_OUT_OF_RANGE", "an argument is out of range"},
    {105, "CURAND_STATUS_LENGTH_NOT_MULTIPLE", "the count is no multiple of the dimension"},
    {106, "CURAND_STATUS_DOUBLE_PRECISION_REQUIRED", "this GPU has no double precision"},
    {201, "CURAND_STATUS_LAUNCH_FAILURE", "one of cuRAND's kernels failed"},
    {202, "CURAND_STATUS_PREEXISTING_FAILURE", "an earlier CUDA call had already failed"},
    {203, "CURAND_STATUS_INITIALIZATION_FAILED", "CUDA could not be started"},
    {204, "CURAND_STATUS_ARCH_MISMATCH", "this GPU lacks a feature that the call needs"},
    {999, "CURAND_STATUS_INTERNAL_ERROR", "a fault inside cuRAND"},
};

inline constexpr LibraryError kCufftErrors[] = {
    {1, "CUFFT_INVALID_PLAN", "the handle is not a plan"},
    {2, "CUFFT_ALLOC_FAILED", "out of memory"},
    {3, "CUFFT_INVALID_TYPE", "the plan is for another type of transform"},
    {4, "CUFFT_INVALID_VALUE", "a pointer or a parameter is wrong"},
    {5, "CUFFT_INTERNAL_ERROR", "a fault inside cuFFT or the driver"},
    {6, "CUFFT_EXEC_FAILED", "the transform failed on the GPU"},
    {7, "CUFFT_SETUP_FAILED", "cuFFT could not be started"},
    {8, "CUFFT_INVALID_SIZE", "the transform's size is not allowed"},
    {9, "CUFFT_UNALIGNED_DATA", "the data is not aligned"},
    {10, "CUFFT_INCOMPLETE_PARAMETER_LIST", "a parameter is missing"},
    {11, "CUFFT_INVALID_DEVICE", "the plan was made for another GPU"},
    {12, "CUFFT_PARSE_ERROR", "cuFFT could not read its plan database"},
    {13, "CUFFT_NO_WORKSPACE", "the plan has no work area"},
    {14, "CUFFT_NOT_IMPLEMENTED", "cuFFT cannot do this with these parameters"},
    {15, "CUFFT_LICENSE_ERROR", "a licence check failed"},
    {16, "CUFFT_NOT_SUPPORTED", "these parameters are not supported"},
    {17, "CUFFT_MISSING_DEPENDENCY", "a library that cuFFT needs was not found"},
    {18, "CUFFT_NVRTC_FAILURE", "compiling a kernel at run time failed"},
    {19, "CUFFT_NVJITLINK_FAILURE", "linking a kernel at run time failed"},
    {20, "CUFFT_NVSHMEM_FAILURE", "an NVSHMEM call failed"},
};

template <std::size_t kCount>
constexpr LibraryError find_error(const LibraryError (&errors)[kCount], int code) {
  for (const LibraryError& error : errors) {
    if (error.code == code) return error;
  }
  return {code, "an unknown status", "see the library's manual"};
}

inline const char* curand_name(int code) { return find_error(kCurandErrors, code).name; }
inline const char* curand_meaning(int code) { return find_error(kCurandErrors, code).meaning; }
inline const char* cufft_name(int code) { return find_error(kCufftErrors, code).name; }
inline const char* cufft_meaning(int code) { return find_error(kCufftErrors, code).meaning; }

}  // namespace workbook
