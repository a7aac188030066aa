// wgmma: the four warps of a warpgroup ask the tensor cores for a 64 x N x 16 product, straight
// from shared memory, and carry on while it runs. All 128 threads make every call here together.
#pragma once

#include <cuda_bf16.h>

#include <cstdint>

#include "barrier.h"
#include "tma.h"

namespace hopper {

constexpr int kWgmmaRows = 64;   // of a, and of the sums
constexpr int kWgmmaDepth = 16;  // along k
constexpr int kPanelColumns = 64;

// 64 rows of a, and a panel of 64 columns of b. Depth, their extent along k, is 32 or 64.
template <int Depth>
using ABox = Box<__nv_bfloat16, kWgmmaRows, Depth>;
template <int Depth>
using BBox = Box<__nv_bfloat16, Depth, kPanelColumns>;

// One thread's share of a warpgroup's 64 x Columns sums. Index it only in unrolled loops, so that
// it stays in registers. Each warp holds 16 rows; values 2j and 2j + 1 are neighbours in one row.
template <int Columns>
struct Sums {
  static_assert(Columns % kPanelColumns == 0 && Columns <= 256);
  static constexpr int kCount = Columns / 2;

  // Where values[i] lies among the 64 x Columns.
  __device__ static int row(int i) {
    return threadIdx.x / 32 % 4 * 16 + threadIdx.x % 32 / 4 + i / 2 % 2 * 8;
  }
  __device__ static int column(int i) { return i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2; }

  float values[kCount];
};

namespace detail {

// A descriptor tells wgmma where an operand starts, how far it is to the next panel and to the next
// eight rows (all three in units of 16 bytes), and which swizzle the box has.
template <typename BoxType>
__device__ uint64_t describe(const BoxType& box, int offset_bytes) {
  constexpr uint32_t kNextPanel = sizeof(BoxType) / 16;
  constexpr uint64_t kNextEightRows = 8 * BoxType::kRowBytes / 16;
  constexpr uint64_t kSwizzle = BoxType::kRowBytes == 128 ? 1 : 2;
  const uint32_t start = (shared_address(&box) & 0x3FFFF) / 16 + offset_bytes / 16;
  return (start + (kNextPanel << 16)) | kNextEightRows << 32 | kSwizzle << 62;
}

// The compiler does not know that wgmma works on after its instruction. This keeps it from moving
// a use of the sums across this point.
template <int Columns>
__device__ void pin(Sums<Columns>& sums) {
#pragma unroll
  for (float& value : sums.values) asm volatile("" : "+f"(value)::"memory");
}

}  // namespace detail

// The instruction names each of its registers, so these macros spell the lists out.
// clang-format off
#define HOPPER_NAMES_32 \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
  "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define HOPPER_NAMES_64 HOPPER_NAMES_32 "," \
  "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define HOPPER_NAMES_96 HOPPER_NAMES_64 "," \
  "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79," \
  "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define HOPPER_NAMES_128 HOPPER_NAMES_96 "," \
  "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
  "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define HOPPER_SUMS_4(i) \
  "+f"(sums.values[i]), "+f"(sums.values[(i) + 1]), \
  "+f"(sums.values[(i) + 2]), "+f"(sums.values[(i) + 3])
#define HOPPER_SUMS_16(i) \
  HOPPER_SUMS_4(i), HOPPER_SUMS_4((i) + 4), HOPPER_SUMS_4((i) + 8), HOPPER_SUMS_4((i) + 12)
#define HOPPER_SUMS_32(i) HOPPER_SUMS_16(i), HOPPER_SUMS_16((i) + 16)
#define HOPPER_SUMS_64(i) HOPPER_SUMS_32(i), HOPPER_SUMS_32((i) + 32)
#define HOPPER_SUMS_96(i) HOPPER_SUMS_64(i), HOPPER_SUMS_32((i) + 64)
#define HOPPER_SUMS_128(i) HOPPER_SUMS_64(i), HOPPER_SUMS_64((i) + 64)
// The closing "1, 1, 0, 1" negates neither operand, and says that a and b are both row-major.
#define HOPPER_WGMMA(shape, count, descriptors, flag)                        \
  asm volatile("{ .reg .pred add; setp.ne.b32 add, " flag ", 0;\n"           \
               "  wgmma.mma_async.sync.aligned." shape ".f32.bf16.bf16 {"    \
               HOPPER_NAMES_##count "}, " descriptors ", add, 1, 1, 0, 1; }" \
               : HOPPER_SUMS_##count(0)                                      \
               : "l"(a_descriptor), "l"(b_descriptor), "r"(int{add}))
// clang-format on

// Opens a batch of wgmma calls.
template <int Columns>
__device__ void wgmma_begin(Sums<Columns>& sums) {
  detail::pin(sums);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

// Starts sums = (add ? sums : 0) + (columns k to k + 15 of a) * (rows k to k + 15 of b).
// b is 1 to 4 panels, side by side. k is a multiple of 16.
template <int Depth, int Panels>
__device__ void wgmma(Sums<Panels * kPanelColumns>& sums, const ABox<Depth>& a,
                      const BBox<Depth> (&b)[Panels], int k, bool add) {
  const uint64_t a_descriptor = detail::describe(a, k * sizeof(__nv_bfloat16));
  const uint64_t b_descriptor = detail::describe(b[0], k * BBox<Depth>::kRowBytes);
  if constexpr (Panels == 1) HOPPER_WGMMA("m64n64k16", 32, "%32, %33", "%34");
  if constexpr (Panels == 2) HOPPER_WGMMA("m64n128k16", 64, "%64, %65", "%66");
  if constexpr (Panels == 3) HOPPER_WGMMA("m64n192k16", 96, "%96, %97", "%98");
  if constexpr (Panels == 4) HOPPER_WGMMA("m64n256k16", 128, "%128, %129", "%130");
}

// Closes the batch.
__device__ inline void wgmma_commit() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits until all but this warp's latest `Pending` batches have finished. Until a batch has, its
// boxes must not be overwritten, and nothing but another wgmma may touch its sums.
template <int Pending, int Columns>
__device__ void wgmma_wait(Sums<Columns>& sums) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
  detail::pin(sums);
}

}  // namespace hopper
