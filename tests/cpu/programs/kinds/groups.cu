// Cooperative groups: barriers for the grid, partitions, tiles of several warps, and collectives.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cstdio>
#include <cuda/atomic>

#include "cases.h"

namespace cg = cooperative_groups;

template <typename... Parameters>
cudaError_t together(void (*kernel)(Parameters...), int blocks, int threads, Parameters... values) {
  void* arguments[] = {&values...};
  return cudaLaunchCooperativeKernel(kernel, blocks, threads, arguments);  // <- a_grid_that_does_not_fit
}
template <typename Kernel>
int most_blocks(Kernel kernel, int threads) {
  int on_each, processors;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&on_each, kernel, threads, 0);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  return on_each * processors;
}

enum Second { kGrid, kBlock, kInTwoSteps, kAsAnyGroup };

// Each thread keeps a local array and a shared word across the barriers.
__global__ void pass_on(int* ring, int turns, Second second) {
  __shared__ int own_block;
  const cg::grid_group grid = cg::this_grid();
  const int me = grid.thread_rank();
  int kept[2] = {me, 0};
  if (threadIdx.x == 0) own_block = blockIdx.x;
  for (int turn = 0; turn < turns; ++turn) {
    kept[1] = ring[(me + blockDim.x) % grid.size()];
    grid.sync();  // <- a_grid_barrier_in_a_plain_launch
    ring[kept[0]] = kept[1] + own_block - blockIdx.x;  // <- a_block_barrier_for_the_grid
    if (second == kGrid) cg::sync(grid);
    if (second == kBlock) __syncthreads();
    if (second == kInTwoSteps) grid.barrier_wait(grid.barrier_arrive());
    if (second == kAsAnyGroup) static_cast<const cg::thread_group&>(grid).sync();  // <- the_grid_as_any_group
  }
}
void expect_passed_on(int blocks, int threads, int turns, Second second) {
  const int n = blocks * threads;
  int* ring = counting<int>(n);
  EXPECT(together(pass_on, blocks, threads, ring, turns, second) == cudaSuccess);
  sync_ok();
  for (int i = 0; i < n; ++i) EXPECT(ring[i] == (i + turns * threads) % n);
}
LEGAL(barriers_for_the_grid) {
  for (const Second second : {kGrid, kInTwoSteps}) expect_passed_on(5, 48, 3, second);
}
LEGAL(more_threads_than_stacks) {
  expect_passed_on(132, 160, 2, kGrid);
  expect_passed_on(20, 1024, 1, kGrid);
}
MISTAKE(a_block_barrier_for_the_grid, "race", "may be reading it") { together(pass_on, 3, 32, counting<int>(96), 2, kBlock); }
MISTAKE(the_grid_as_any_group, "bad-call", "uses the grid as a thread_group") { together(pass_on, 3, 32, counting<int>(96), 2, kAsAnyGroup); }
MISTAKE(a_grid_barrier_in_a_plain_launch, "bad-launch", "its launch is not cooperative") { pass_on<<<2, 32>>>(counting<int>(64), 1, kGrid); }
MISTAKE(a_grid_that_does_not_fit, "bad-launch", "on the card at once") {
  EXPECT(together(pass_on, most_blocks(pass_on, 256) + 1, 256, counting<int>(1), 0, kGrid) == cudaErrorCooperativeLaunchTooLarge);
}

__device__ int rank_in(cg::thread_group group) { return group.thread_rank(); }  // <- the_grid_s_rank_as_any_group
__global__ void ranks_in_grid(int* ranks) { ranks[threadIdx.x] = rank_in(cg::this_grid()); }
MISTAKE(the_grid_s_rank_as_any_group, "bad-call", "uses the grid as a thread_group") { ranks_in_grid<<<1, 32>>>(fresh<int>(32)); }

__global__ void ranks_in_tiles(int* ranks) { ranks[threadIdx.x] = rank_in(cg::tiled_partition(cg::this_grid(), 8)); }
LEGAL(tiles_of_the_grid) {
  int* ranks = counting<int>(32);
  ranks_in_tiles<<<1, 32>>>(ranks);
  sync_ok();
  for (int i = 0; i < 32; ++i) EXPECT(ranks[i] == i % 8);
}

__global__ void tells_if_valid(int* is_valid) { *is_valid = cg::this_grid().is_valid(); }
LEGAL(cooperative_by_an_attribute) {
  int* is_valid = counting<int>(2);
  cudaLaunchAttribute attribute{cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  const cudaLaunchConfig_t config{1, 1, 0, 0, &attribute, 1};
  tells_if_valid<<<1, 1>>>(is_valid + 1);  // After a cooperative launch, a card would say yes.
  cudaLaunchKernelEx(&config, tells_if_valid, is_valid);
  sync_ok();
  EXPECT(is_valid[0] == 1 && is_valid[1] == 0);
}

__global__ void returns_past(int n) {
  if (cg::this_grid().thread_rank() >= n) return;
  cg::this_grid().sync();  // <- a_block_returns_before_the_grid_barrier some_threads_return_before_it
}
__global__ void skips_past(int n) {
  if (threadIdx.x < n) cg::this_grid().sync();  // <- threads_go_around_the_grid_barrier
}
MISTAKE(a_block_returns_before_the_grid_barrier, "barrier-divergence", "block 2 has ended without it") { together(returns_past, 3, 32, 40); }
WARNING(some_threads_return_before_it, "barrier-divergence", "thread 8 has returned") { together(returns_past, 2, 32, 40); }
MISTAKE(threads_go_around_the_grid_barrier, "barrier-divergence", "grid.sync(), but thread 8 skips it") { together(skips_past, 2, 32, 8); }

#define CHECK_HERE(...) if (!(__VA_ARGS__)) printf("line %d: thread %d\n", __LINE__, threadIdx.x)

struct Four { double a, b, c, d; };

__device__ int sum_in(cg::thread_group group, int* room, int value) {
  const int rank = group.thread_rank();
  for (int half = group.size() / 2; half > 0; half /= 2) {
    room[rank] = value;
    group.sync();
    if (rank < half) value += room[rank + half];
    group.sync();
  }
  return value;
}

__global__ void partitions() {
  __shared__ int room[64];
  cg::thread_block block = cg::this_thread_block();
  const int t = block.thread_rank(), lane = t % 32;
  const cg::thread_block_tile<32, cg::thread_block> warp = cg::tiled_partition<32>(block);
  const cg::thread_block_tile<8> eight = cg::tiled_partition<8>(warp);
  CHECK_HERE(eight.meta_group_rank() == lane / 8 && eight.meta_group_size() == 4 && warp.meta_group_rank() == t / 32);
  const Four four = eight.shfl_xor(Four{1.0 * t, 2, 3, -1.0 * t}, 1);
  CHECK_HERE(four.a == (t ^ 1) && four.d == -(t ^ 1));
  CHECK_HERE(eight.shfl_down(make_float3(0, 0, t), 2).z == (t % 8 < 6 ? t + 2 : t));
  CHECK_HERE(eight.ballot(t % 2) == 0xaa && eight.match_any(t / 4) == 0xfu << (t & 4));
  int are_equal;
  CHECK_HERE(eight.match_all(t / 8, are_equal) == 0xff && are_equal);
  const int whole = sum_in(block, room, 1);
  CHECK_HERE(t != 0 || whole == 64);
  const int part = sum_in(cg::tiled_partition(block, 16), room + t / 16 * 16, t);
  CHECK_HERE(t % 16 != 0 || part == 16 * t + 120);
  block.barrier_wait(block.barrier_arrive());

  const cg::coalesced_group third = cg::labeled_partition(warp, lane % 3);
  CHECK_HERE(third.thread_rank() == lane / 3 && third.meta_group_rank() == lane % 3 && third.meta_group_size() == 3);
  CHECK_HERE(cg::inclusive_scan(third, 1) == lane / 3 + 1 && cg::reduce(third, lane, cg::less<int>()) == lane % 3);
  const cg::coalesced_group fours = cg::tiled_partition(third, 4);
  CHECK_HERE(fours.thread_rank() == lane / 3 % 4 && fours.shfl(lane, 0) == lane - lane / 3 % 4 * 3);
  const auto side = cg::binary_partition(warp, lane < 5);
  CHECK_HERE(side.size() == (lane < 5 ? 5 : 27) && side.meta_group_rank() == (lane < 5));
  CHECK_HERE(cg::exclusive_scan(eight, t, cg::greater<int>()) == (t % 8 == 0 ? 0 : t - 1));
  CHECK_HERE(cg::reduce(eight, make_int2(1, t), [](int2 a, int2 b) { return make_int2(a.x + b.x, max(a.y, b.y)); }).y == (t | 7));
}
LEGAL(partitions_and_collectives) { partitions<<<1, 64>>>(); sync_ok(); }

__global__ void count_in_groups(int* counts) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  if (threadIdx.x % 4 == 0) {
    const cg::coalesced_group active = cg::coalesced_threads();
    const int first = cg::invoke_one_broadcast(active, [&](int n) { return atomicAdd(&counts[0], n); }, active.size());
    counts[8 + first + active.thread_rank()] = -1;
  } else {
    const cg::coalesced_group active = cg::coalesced_threads();
    CHECK_HERE(active.all(threadIdx.x % 4 != 0));
  }
  cg::invoke_one(warp, [=] { atomicAdd(&counts[1], 10); });
  cuda::atomic_ref<int, cuda::thread_scope_device> total(counts[2]), next(counts[3]);
  cg::reduce_update_async(warp, total, 2, cg::plus<int>());
  counts[32 + cg::exclusive_scan_update(warp, next, 1) - 3] = -2;
}
LEGAL(one_atomic_for_a_group) {
  int* counts = counting<int>(96);
  count_in_groups<<<1, 64>>>(counts);
  sync_ok();
  EXPECT(counts[0] == 16 && counts[1] == 21 && counts[2] == 130 && counts[3] == 67);
  for (int i = 0; i < 64; ++i) EXPECT(counts[8 + i / 4] == -1 && counts[32 + i] == -2);
}

__global__ void large_tiles(int reach, int callers) {
  __shared__ int room[256];
  const int t = threadIdx.x;
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  room[t] = t;  // <- a_tile_barrier_for_another_tile
  if (t < callers) tile.sync();  // <- a_warp_misses_its_tiles_barrier
  if (callers < 256) return;
  CHECK_HERE(room[t ^ reach] == (t ^ reach) || reach >= 128);
  CHECK_HERE(tile.meta_group_rank() == t / 128 && tile.shfl(1.0 * t, 70) == (t & 128) + 70);
  CHECK_HERE(tile.any(t == 100) == (t < 128) && tile.all(t != 100) == (t >= 128));
  CHECK_HERE(cg::inclusive_scan(tile, 1) == t % 128 + 1 && cg::exclusive_scan(tile, 2.0) == t % 128 * 2);
  CHECK_HERE(cg::reduce(cg::tiled_partition<64>(tile), t, cg::greater<int>()) == (t | 63));
}
LEGAL(tiles_of_several_warps) { large_tiles<<<2, 256>>>(64, 256); sync_ok(); }
MISTAKE(a_tile_barrier_for_another_tile, "race", "room") { large_tiles<<<1, 256>>>(128, 256); }
MISTAKE(a_warp_misses_its_tiles_barrier, "hang", "its tile's barrier, to which 96 of 128") { large_tiles<<<1, 256>>>(0, 224); }
