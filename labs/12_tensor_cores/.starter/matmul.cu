// Lab 12: tensor cores. Read docs/labs/12_tensor_cores.md, then run ./workbook check 12.
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdint>

#include "async_copy.h"
#include "common.h"
#include "matrix.h"

namespace wmma = nvcuda::wmma;
using HalfMatrix = MatrixOf<__half>;

// A fragment is a 16 x 16 matrix, spread over the registers of a warp's 32 threads.
constexpr int kFragment = 16;
using AFragment = wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major>;
using BFragment = wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major>;
using SumFragment = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

// ---- One tile

// One warp computes c (16 x 16) = a (16 x k) * b (k x 16), straight from global memory.
// k is a multiple of 16, and every row starts on 32 bytes.
__global__ void one_tile(HalfMatrix a, HalfMatrix b, Matrix c) {
  // TODO(stage 1, about 10 lines): clear the sums, load and multiply fragments along k, store the
  // sums.
}

void matmul_tile(HalfMatrix a, HalfMatrix b, Matrix c) {
  one_tile<<<1, 32>>>(a, b, c);
  CHECK(cudaGetLastError());
}

// ---- Any shape

constexpr int kTile = 128;     // A block computes kTile x kTile of c,
constexpr int kWarpTile = 64;  // and each of its warps kWarpTile x kWarpTile of that.
constexpr int kDepth = 32;     // One step along k.
constexpr int kWarpFragments = kWarpTile / kFragment;
constexpr int kWarpsAcross = kTile / kWarpTile;
constexpr int kThreads = 32 * kWarpsAcross * kWarpsAcross;
constexpr int kChunk = sizeof(uint4) / sizeof(__half);  // The halves in one 16-byte copy.
constexpr int kBuffers = 3;

// Unused halves at the end of each row in shared memory.
// TODO(stage 3, 1 line): choose it so that fragments load without bank conflicts.
constexpr int kPadding = 0;

struct Buffer {
  __half a[kTile][kDepth + kPadding];
  __half b[kDepth][kTile + kPadding];
};

using WarpSums = SumFragment[kWarpFragments][kWarpFragments];

// The block starts to copy the part of `matrix` at (top, left) into `tile`, with zeros past an
// edge. It moves whole chunks if kInChunks, and otherwise single halves.
template <bool kInChunks, int kRows, int kPitch>
__device__ void load_tile(__half (&tile)[kRows][kPitch], HalfMatrix matrix, int top, int left) {
  // TODO(stage 2, about 18 lines): share the tile out among the threads. Plain copies of single
  // halves will do until stage 4.
}

// Adds the buffer's product to the sums of the warp whose corner in the tile is (top, left).
__device__ void multiply_buffer(WarpSums& sums, const Buffer& buffer, int top, int left) {
  // TODO(stage 2, about 15 lines): for each 16 of k, load a column of fragments of a and a row of
  // fragments of b, and multiply every pair.
}

// A warp stores one fragment at (top, left) of c. It may lie partly or wholly outside c.
// `patch` is room for 16 x 16 floats in shared memory that only this warp uses.
__device__ void store_fragment(Matrix c, int top, int left, const SumFragment& sums, float* patch) {
  // TODO(stage 2, about 17 lines): store it directly where WMMA can, and otherwise through the
  // patch.
}

template <bool kInChunks>
__global__ void __launch_bounds__(kThreads, 2) tensor_matmul(HalfMatrix a, HalfMatrix b, Matrix c) {
  extern __shared__ __align__(32) unsigned char shared[];
  [[maybe_unused]] Buffer* buffers = reinterpret_cast<Buffer*>(shared);
  const int tiles_across = (c.width + kTile - 1) / kTile;
  const int top = blockIdx.x / tiles_across * kTile;
  const int left = blockIdx.x % tiles_across * kTile;
  const int warp = threadIdx.x / 32;
  const int warp_top = warp / kWarpsAcross * kWarpTile;
  const int warp_left = warp % kWarpsAcross * kWarpTile;
  [[maybe_unused]] const unsigned steps = (a.width + kDepth - 1) / kDepth;

  WarpSums sums;
  for (auto& row : sums) {
    for (SumFragment& fragment : row) wmma::fill_fragment(fragment, 0.0f);
  }

  // TODO(stage 2, about 12 lines): for each step, load both tiles of a buffer and multiply them. In
  // stage 4, load the later steps into the other buffers meanwhile.

  wait_for_copies<0>();
  __syncthreads();  // Nothing reads or fills the buffers any more, so they can become patches.
  float* patch = reinterpret_cast<float*>(shared) + warp * kFragment * kFragment;
#pragma unroll
  for (int i = 0; i < kWarpFragments; ++i) {
#pragma unroll
    for (int j = 0; j < kWarpFragments; ++j) {
      store_fragment(c, top + warp_top + i * kFragment, left + warp_left + j * kFragment,
                     sums[i][j], patch);
    }
  }
}

// True if every row consists of whole, aligned chunks.
bool comes_in_chunks(HalfMatrix matrix) {
  return reinterpret_cast<uintptr_t>(matrix.elements) % sizeof(uint4) == 0 &&
         matrix.stride % kChunk == 0 && matrix.width % kChunk == 0;
}

template <bool kInChunks>
void launch(HalfMatrix a, HalfMatrix b, Matrix c) {
  constexpr int kSharedBytes = kBuffers * sizeof(Buffer);
  static_assert(kSharedBytes <= 64 * 1024, "a T4 has no more");
  // A kernel must ask for more than 48 KB.
  CHECK(cudaFuncSetAttribute(tensor_matmul<kInChunks>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             kSharedBytes));
  const int tiles = ((c.height + kTile - 1) / kTile) * ((c.width + kTile - 1) / kTile);
  tensor_matmul<kInChunks><<<tiles, kThreads, kSharedBytes>>>(a, b, c);
  CHECK(cudaGetLastError());
}

// c = a * b, for any sizes and strides.
void matmul(HalfMatrix a, HalfMatrix b, Matrix c) {
  if (comes_in_chunks(a) && comes_in_chunks(b)) {
    launch<true>(a, b, c);
  } else {
    launch<false>(a, b, c);
  }
}
