// The groups that threads form themselves: some lanes of a warp, or a tile of several warps.
#pragma once

#include "thread_group.h"

namespace cucpu {

template <typename T>
T shuffle_whole(Shuffle mode, unsigned mask, T value, unsigned operand, int width) {
  static_assert(sizeof(T) <= 32, "a group's shuffle moves at most 32 bytes");
  if constexpr (std::is_arithmetic_v<T>) {
    return shuffle_value(mode, mask, value, operand, width);
  } else {
    shuffle_bytes(mode, mask, __builtin_addressof(value), sizeof value, operand, width);
    return value;
  }
}

}  // namespace cucpu

namespace cooperative_groups {

class coalesced_group : public thread_group {
 public:
  explicit coalesced_group(unsigned lanes, unsigned meta_rank = 0, unsigned meta_size = 1)
      : thread_group(kLanes, lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}
  // The calling thread's tile of `size` threads.
  coalesced_group(const thread_group& parent, unsigned size) : thread_group(kLanes) {
    const unsigned rank = parent.own_rank();
    meta_rank_ = rank / size;
    meta_size_ = (parent.count_threads() + size - 1) / size;
    const unsigned ranks = ~0u >> (32 - size) << rank % 32 / size * size;
    const bool is_whole = parent.kind_ != kLanes || parent.members_ == ~0u;
    members_ = is_whole ? ranks : coalesced_group(parent.members_).by_lane(ranks);
  }

  unsigned size() const { return __popc(members_); }
  unsigned num_threads() const { return __popc(members_); }
  unsigned thread_rank() const {
    return __popc(members_ & ((1u << cucpu::rank_in_block() % 32) - 1));
  }
  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }
  void sync() const { __syncwarp(members_); }

  template <typename T>
  T shfl(T value, unsigned rank) const {
    const int lane = __ffs(static_cast<int>(by_lane(1u << rank % size()))) - 1;
    return cucpu::shuffle_whole(cucpu::Shuffle::kIndex, members_, value, lane, 32);
  }
  template <typename T>
  T shfl_up(T value, unsigned delta) const {
    return shfl_or_own(value, thread_rank() - delta);
  }
  template <typename T>
  T shfl_down(T value, unsigned delta) const {
    return shfl_or_own(value, thread_rank() + delta);
  }
  template <typename T>
  T shfl_xor(T value, unsigned bits) const {
    return shfl_or_own(value, thread_rank() ^ bits);
  }
  int any(int predicate) const { return __any_sync(members_, predicate); }
  int all(int predicate) const { return __all_sync(members_, predicate); }
  unsigned ballot(int predicate) const { return by_rank(__ballot_sync(members_, predicate)); }
  template <typename T>
  unsigned match_any(T value) const {
    return by_rank(__match_any_sync(members_, value));
  }
  template <typename T>
  unsigned match_all(T value, int& are_all_equal) const {
    return by_rank(__match_all_sync(members_, value, &are_all_equal));
  }

  // Not CUDA's. Those of a tile's lanes that the block has.
  coalesced_group existing_lanes() const {
    const unsigned in_warp = cucpu::threads_in_block() - cucpu::rank_in_block() / 32 * 32;
    return coalesced_group(in_warp < 32 ? members_ & ((1u << in_warp) - 1) : members_);
  }

  template <typename Label>
  friend coalesced_group labeled_partition(const coalesced_group& parent, Label label);
  friend coalesced_group binary_partition(const coalesced_group& parent, bool side);

 private:
  template <typename T>
  T shfl_or_own(T value, unsigned rank) const {
    return shfl(value, rank < size() ? rank : thread_rank());
  }
  unsigned by_rank(unsigned lanes) const { return cucpu::gather_bits(lanes, members_); }
  unsigned by_lane(unsigned ranks) const { return cucpu::scatter_bits(ranks, members_); }

  unsigned meta_rank_, meta_size_;
};

template <typename Label>
coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
  const unsigned same = __match_any_sync(parent.members_, label), first = same & -same;
  const unsigned firsts = __ballot_sync(parent.members_, first >> cucpu::rank_in_block() % 32 & 1);
  return coalesced_group(same, __popc(firsts & (first - 1)), __popc(firsts));
}

inline coalesced_group binary_partition(const coalesced_group& parent, bool side) {
  const unsigned ayes = __ballot_sync(parent.members_, side);
  if (ayes == 0 || ayes == parent.members_) return coalesced_group(parent.members_);
  return coalesced_group(side ? ayes : parent.members_ & ~ayes, side, 2);
}

}  // namespace cooperative_groups

namespace cucpu {

template <unsigned Size>
class TileInWarp : public cooperative_groups::coalesced_group {
 public:
  explicit TileInWarp(const thread_group& parent) : coalesced_group(parent, Size) {}
  static unsigned thread_rank() { return rank_in_block() % Size; }

  template <typename T>
  T shfl(T value, unsigned rank) const {
    return shuffle_whole(Shuffle::kIndex, members_, value, rank, Size);
  }
  template <typename T>
  T shfl_up(T value, unsigned delta) const {
    return shuffle_whole(Shuffle::kUp, members_, value, delta, Size);
  }
  template <typename T>
  T shfl_down(T value, unsigned delta) const {
    return shuffle_whole(Shuffle::kDown, members_, value, delta, Size);
  }
  template <typename T>
  T shfl_xor(T value, unsigned bits) const {
    return shuffle_whole(Shuffle::kXor, members_, value, bits, Size);
  }
};

template <unsigned Size>
class TileOfWarps : public cooperative_groups::thread_group {
 public:
  explicit TileOfWarps(const thread_group& parent)
      : thread_group(kWarps, Size),
        meta_rank_(parent.thread_rank() / Size),
        meta_size_((parent.size() + Size - 1) / Size) {}
  static unsigned thread_rank() { return rank_in_block() % Size; }
  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }
  static void sync() { meet_tile(Size); }

  template <typename T>
  static T shfl(T value, unsigned rank) {
    offer(value);
    return taken(value, rank % Size);
  }
  static int any(int predicate) {
    int is_any = __any_sync(~0u, predicate);
    offer(is_any);
    for (unsigned rank = 0; rank < Size; rank += 32) is_any |= taken(0, rank);
    return is_any;
  }
  static int all(int predicate) { return !any(!predicate); }

  // Not CUDA's.
  template <typename T>
  static void offer(const T& value) {
    static_assert(sizeof(T) <= 8, "a tile of several warps exchanges at most 8 bytes");
    meet_tile(Size, __builtin_addressof(value), sizeof value);
  }
  template <typename T>
  static T taken(T any_value, unsigned rank) {
    take_from_tile(Size, rank, __builtin_addressof(any_value), sizeof any_value);
    return any_value;
  }

 private:
  unsigned meta_rank_, meta_size_;
};

template <unsigned Size>
using Tile = std::conditional_t<(Size > 32), TileOfWarps<Size>, TileInWarp<Size>>;

}  // namespace cucpu

namespace cooperative_groups {

template <unsigned Size, typename Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public cucpu::Tile<Size> {
  static_assert(Size > 0 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "a tile's size must be a power of two");

 public:
  explicit thread_block_tile(const thread_group& parent) : cucpu::Tile<Size>(parent) {}
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
};

template <unsigned Size, typename Parent>
class thread_block_tile : public thread_block_tile<Size> {
 public:
  explicit thread_block_tile(const thread_group& parent) : thread_block_tile<Size>(parent) {}
};

template <unsigned Size, typename Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size, Parent>(parent);
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  const bool is_a_power_of_two_up_to_32 = size > 0 && size <= 32 && (size & (size - 1)) == 0;
  if (!is_a_power_of_two_up_to_32) cucpu::refuse_tile_size(size);
  return coalesced_group(parent, size);
}

inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

// Inlined, so that lanes in different branches are at different places.
__attribute__((always_inline)) inline coalesced_group coalesced_threads() {
  return coalesced_group(__activemask());
}

}  // namespace cooperative_groups
