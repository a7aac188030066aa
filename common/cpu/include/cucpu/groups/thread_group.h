// What any group of threads can do, and the groups that a launch makes: block, cluster and grid.
#pragma once

#include "../../cuda_runtime.h"
#include "runtime_calls.h"

namespace cucpu {

inline unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
inline unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

inline dim3 threads_in(dim3 blocks) {
  return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
}
inline dim3 thread_index_in(dim3 block_index) {
  const dim3 first = threads_in(block_index);
  return {first.x + threadIdx.x, first.y + threadIdx.y, first.z + threadIdx.z};
}
inline unsigned long long count_of(dim3 size) { return 1ULL * size.x * size.y * size.z; }
inline unsigned long long rank_of(dim3 index, dim3 size) {
  return (1ULL * index.z * size.y + index.y) * size.x + index.x;
}

}  // namespace cucpu

namespace cooperative_groups {

class thread_group {
 public:
  unsigned long long size() const { return num_threads(); }
  unsigned long long num_threads() const { return unless_grid().count_threads(); }
  unsigned long long thread_rank() const { return unless_grid().own_rank(); }
  void sync() const;

 protected:
  enum Kind { kLanes, kWarps, kBlock, kCluster, kGrid };

  explicit thread_group(Kind kind, unsigned members = 0) : kind_(kind), members_(members) {}
  friend class coalesced_group;

  // NVIDIA's header stores a grid's address over its kind, so a thread_group cannot tell it is one.
  const thread_group& unless_grid() const {
    if (kind_ == kGrid) cucpu::refuse_grid_as_any_group();
    return *this;
  }
  unsigned long long count_threads() const;
  unsigned long long own_rank() const;

  Kind kind_;
  unsigned members_;  // For kLanes a bit for each, and for kWarps the number of threads.
};

// Tiles of several warps need none here.
template <unsigned MostThreads = 1024>
struct block_tile_memory {
  char unused;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  thread_block() : thread_group(kBlock) {}
  static unsigned size() { return cucpu::threads_in_block(); }
  static unsigned num_threads() { return cucpu::threads_in_block(); }
  static unsigned thread_rank() { return cucpu::rank_in_block(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }

  static void sync() { __syncthreads(); }
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token&&) { __syncthreads(); }
};

class cluster_group : public thread_group {
 public:
  struct arrival_token {};

  cluster_group() : thread_group(kCluster) {}
  static unsigned num_blocks() { return __clusterSizeInBlocks(); }
  static unsigned block_rank() { return __clusterRelativeBlockRank(); }
  static unsigned num_threads() { return num_blocks() * cucpu::threads_in_block(); }
  static unsigned size() { return num_threads(); }
  static unsigned thread_rank() {
    return block_rank() * cucpu::threads_in_block() + cucpu::rank_in_block();
  }
  static dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static dim3 thread_index() { return cucpu::thread_index_in(block_index()); }
  static dim3 dim_blocks() { return __clusterDim(); }
  static dim3 dim_threads() { return cucpu::threads_in(dim_blocks()); }

  template <typename T>
  static T* map_shared_rank(T* pointer, int rank) {
    return static_cast<T*>(__cluster_map_shared_rank((const void*)pointer, rank));
  }
  static unsigned query_shared_rank(const void* pointer) {
    return __cluster_query_shared_rank(pointer);
  }

  static arrival_token barrier_arrive() {
    __cluster_barrier_arrive();
    return {};
  }
  static void barrier_wait(arrival_token&& = {}) { __cluster_barrier_wait(); }
  static void sync() { barrier_wait(barrier_arrive()); }
};

class grid_group : public thread_group {
 public:
  using arrival_token = unsigned;

  grid_group() : thread_group(kGrid) {}
  static unsigned long long num_blocks() { return cucpu::count_of(gridDim); }
  static unsigned long long block_rank() { return cucpu::rank_of(blockIdx, gridDim); }
  static unsigned long long num_threads() { return num_blocks() * cucpu::threads_in_block(); }
  static unsigned long long size() { return num_threads(); }
  static unsigned long long thread_rank() {
    return block_rank() * cucpu::threads_in_block() + cucpu::rank_in_block();
  }
  static dim3 block_index() { return blockIdx; }
  static dim3 thread_index() { return cucpu::thread_index_in(blockIdx); }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 dim_threads() { return cucpu::threads_in(gridDim); }
  static dim3 cluster_index() { return __clusterIdx(); }
  static dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static unsigned long long num_clusters() { return cucpu::count_of(dim_clusters()); }
  static unsigned long long cluster_rank() {
    return cucpu::rank_of(cluster_index(), dim_clusters());
  }

  static bool is_valid() { return cucpu::is_cooperative_launch(); }
  static void sync() { cucpu::meet_grid(true, true); }
  static arrival_token barrier_arrive() {
    cucpu::meet_grid(true, false);
    return 0;
  }
  static void barrier_wait(arrival_token&&) { cucpu::meet_grid(false, true); }
};

inline unsigned long long thread_group::count_threads() const {
  if (kind_ == kLanes) return __popc(members_);
  if (kind_ == kWarps) return members_;
  if (kind_ == kBlock) return thread_block::num_threads();
  return kind_ == kCluster ? cluster_group::num_threads() : grid_group::num_threads();
}

inline unsigned long long thread_group::own_rank() const {
  if (kind_ == kLanes) return __popc(members_ & ((1u << cucpu::rank_in_block() % 32) - 1));
  if (kind_ == kWarps) return cucpu::rank_in_block() % members_;
  if (kind_ == kBlock) return thread_block::thread_rank();
  return kind_ == kCluster ? cluster_group::thread_rank() : grid_group::thread_rank();
}

inline void thread_group::sync() const {
  if (kind_ == kLanes) return __syncwarp(members_);
  if (kind_ == kWarps) return cucpu::meet_tile(members_);
  if (kind_ == kBlock) return __syncthreads();
  if (kind_ == kGrid) cucpu::refuse_grid_as_any_group();
  cluster_group::sync();
}

inline thread_block this_thread_block() { return {}; }
template <unsigned MostThreads>
thread_block this_thread_block(block_tile_memory<MostThreads>&) {
  return {};
}
inline cluster_group this_cluster() { return {}; }
inline grid_group this_grid() { return {}; }

}  // namespace cooperative_groups
