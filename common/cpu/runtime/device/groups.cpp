// What cooperative groups need beyond the warp functions: barriers for the grid and for tiles.
#include <cucpu/groups/runtime_calls.h>

#include "barriers.h"
#include "machine/checker.h"
#include "machine/launch.h"

namespace cucpu {
namespace {

BlockBarriers::Tile& tile_of(const Thread& thread, unsigned size) {
  return thread.block->barriers().tiles[{size, thread.index / size}];
}

}  // namespace

bool is_cooperative_launch() {
  calling_thread("this_grid()");
  return running_launch->request.is_cooperative;
}

void meet_grid(bool arrives, bool waits) {
  Thread& thread = calling_thread("grid.sync()");
  if (!running_launch->request.is_cooperative) {
    fail_thread(
        Finding{kind::kBadLaunch, place_of(calling_site(CUCPU_CALLER)),
                text(who(), " waits for the whole grid, but its launch is not cooperative")}
            .note(running_launch->place(),
                  "launch it with cudaLaunchCooperativeKernel, which has all blocks run at once"),
        cudaErrorLaunchFailure);
  }
  thread.block->wait_at_grid_barrier(CUCPU_CALLER, arrives, waits);
}

void refuse_grid_as_any_group() {
  calling_thread("a thread_group");
  fail_thread(Finding{kind::kBadCall, place_of(calling_site(CUCPU_CALLER)),
                      text(who(),
                           " uses the grid as a thread_group, which on a card has no "
                           "threads, and whose sync() waits for none")}
                  .advise("keep it a grid_group, or make the group's type a template parameter"),
              cudaErrorLaunchFailure);
}

// As at a named barrier, the first lane arrives for its warp.
void meet_tile(unsigned size, const void* value, Size bytes) {
  Thread& thread = calling_thread("a tile's sync()");
  BlockBarriers::Tile& tile = tile_of(thread, size);
  if (!tile.is_set_up) tile.set_up(PhasedBarrier::kOfTile, size, nullptr);
  // It cannot end before this warp has come.
  const uint64_t phase = tile.phase;
  if (bytes != 0) {
    tile.offers[phase % 2].resize(size);
    std::memcpy(&tile.offers[phase % 2][thread.index % size], value, bytes);
  }
  const WarpValues warp = thread.block->make_warp_call(WarpCall::kSyncWarp, ~0u, 0, CUCPU_CALLER);
  if (thread.lane == static_cast<unsigned>(std::countr_zero(warp.lanes))) {
    tile.arrive(thread, kWarpSize, thread.wait_site());
  }
  wait_for_phases(thread, tile, phase + 1, false, CUCPU_CALLER);
}

void take_from_tile(unsigned size, unsigned rank, void* value, Size bytes) {
  const BlockBarriers::Tile& tile = tile_of(*running_thread, size);
  std::memcpy(value, &tile.offers[(tile.phase - 1) % 2][rank], bytes);
}

void refuse_tile_size(unsigned size) {
  calling_thread("tiled_partition");
  fail_thread(Finding{kind::kCrash, place_of(calling_site(CUCPU_CALLER)),
                      text(who(), " asks for tiles of ", size, " threads")}
                  .advise("a size that is given as an argument must be 1, 2, 4, 8, 16 or 32"),
              cudaErrorLaunchFailure);
}

unsigned gather_bits(unsigned bits, unsigned mask) {
  unsigned packed = 0, rank = 0;
  for_each_lane(mask, [&](unsigned lane) { packed |= (bits >> lane & 1) << rank++; });
  return packed;
}

unsigned scatter_bits(unsigned bits, unsigned mask) {
  unsigned spread = 0, rank = 0;
  for_each_lane(mask, [&](unsigned lane) { spread |= (bits >> rank++ & 1) << lane; });
  return spread;
}

}  // namespace cucpu
