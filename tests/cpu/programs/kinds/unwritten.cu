#include <map>
#include <sstream>
#include <string>
#include <vector>
#include "cases.h"

template <typename T>
__global__ void dot(const T* a, T* out) {
  T sum;
  for (int k = 0; k < 8; k++) sum += a[k];  // <- float_sum int_sum double_sum
  out[threadIdx.x] = sum;
}
MISTAKE(float_sum, "uninitialized", "uses sum,") { dot<<<1, 4>>>(counting(8), fresh(4)); }
MISTAKE(int_sum, "uninitialized", "uses sum,") { dot<<<1, 4>>>(counting<int>(8), fresh<int>(4)); }
MISTAKE(double_sum, "uninitialized", "uses sum,") { dot<<<1, 4>>>(counting<double>(8), fresh<double>(4)); }

__global__ void maximum(const float* a, float* out) {
  float best;
  for (int k = 0; k < 8; k++) if (a[k] > best) best = a[k];  // <- maximum_with_no_start
  *out = 1;
}
MISTAKE(maximum_with_no_start, "uninitialized", "best") { maximum<<<1, 1>>>(counting(8), fresh(1)); }

__global__ void one_branch(float* out) {
  float v;
  if (threadIdx.x < 2) v = 1;
  out[threadIdx.x] = 2 * v;  // <- set_in_one_branch
}
MISTAKE(set_in_one_branch, "uninitialized", "thread 2") { one_branch<<<1, 4>>>(fresh(4)); }

__global__ void straight_out(float* out) {
  float v;
  if (threadIdx.x < 2) v = 1;
  out[threadIdx.x] = v;  // <- unset_local_stored
}
MISTAKE(unset_local_stored, "uninitialized", "uses v,") { straight_out<<<1, 4>>>(fresh(4)); }

__global__ void unset_counter(float* out) { for (int k; k < 4; k++) out[k] = 0; out[0] = 1; }  // <- loop_counter
MISTAKE(loop_counter, "uninitialized", "uses k,") { unset_counter<<<1, 1>>>(fresh(4)); }
__global__ void unset_flag(int* out) { bool found; if (threadIdx.x == 9) found = true; if (found) *out = 1; else *out = 2; }  // <- bool_flag
MISTAKE(bool_flag, "uninitialized", "found") { unset_flag<<<1, 1>>>(fresh<int>(1)); }
__global__ void unset_index(float* out) { int i; out[i] = 1; }  // <- index_never_set
__global__ void unset_vector(float* out) { float4 acc; acc.x += 1; *out = acc.x; }  // <- vector_accumulator
MISTAKE(vector_accumulator, "uninitialized", "acc") { unset_vector<<<1, 1>>>(fresh(1)); }
MISTAKE(index_never_set, "uninitialized", "uses i,") { unset_index<<<1, 1>>>(fresh(1)); }

__global__ void bins(int* out) {
  __shared__ int counts[4];
  atomicAdd(&counts[threadIdx.x % 4], 1);  // <- shared_histogram
}
MISTAKE(shared_histogram, "uninitialized", "counts[0]") { bins<<<1, 32>>>(fresh<int>(1)); }

__global__ void stale(float* out) {
  __shared__ float s;
  if (blockIdx.x == 0) s = 1;
  out[blockIdx.x] = s + 1;  // <- shared_from_another_block
}
MISTAKE(shared_from_another_block, "uninitialized", "block 1") { stale<<<2, 1>>>(fresh(2)); }

template <typename T>
__global__ void stage(const T* in, T* out, int used) {
  __shared__ T s[32];
  T held = in[threadIdx.x];
  __syncthreads();
  s[threadIdx.x] = held;
  __syncthreads();
  if (threadIdx.x < used) out[threadIdx.x] = s[threadIdx.x] * 2;  // <- through_shared_float through_shared_int from_the_hosts_malloc through_a_device_copy
}
template <typename T> T* half_set() { T* p = fresh<T>(32); cudaMemset(p, 0, 16 * sizeof(T)); return p; }
MISTAKE(through_shared_float, "uninitialized", "s[16]") { stage<<<1, 32>>>(half_set<float>(), fresh(32), 32); }
MISTAKE(through_shared_int, "uninitialized", "s[16]") { stage<<<1, 32>>>(half_set<int>(), fresh<int>(32), 32); }
LEGAL(padding_copied_and_never_used) {
  stage<<<1, 32>>>(half_set<float>(), fresh(32), 16);
  stage<<<1, 32>>>(half_set<int>(), fresh<int>(32), 16);
  stage<<<1, 32>>>(half_set<double>(), fresh<double>(32), 16);
  stage<<<1, 32>>>(half_set<char>(), fresh<char>(32), 16);
  sync_ok();
}
MISTAKE(from_the_hosts_malloc, "uninitialized", "s[0]") {
  float *h = (float*)malloc(128), *d = fresh(32);
  cudaMemcpy(d, h, 128, cudaMemcpyHostToDevice);
  stage<<<1, 32>>>(d, fresh(32), 32);
}
MISTAKE(through_a_device_copy, "uninitialized", "s[0]") {
  float* d = counting(32);
  cudaMemcpy(d, fresh(32), 128, cudaMemcpyDeviceToDevice);
  stage<<<1, 32>>>(d, fresh(32), 32);
}

template <typename T> void check_result() {
  std::vector<T> h(32);
  cudaMemcpy(h.data(), half_set<T>(), 32 * sizeof(T), cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 32; i++) wrong += h[i] != 0;  // <- float_result_never_written int_result_never_written
}
MISTAKE(float_result_never_written, "uninitialized", "[16]") { check_result<float>(); }
MISTAKE(int_result_never_written, "uninitialized", "[16]") { check_result<int>(); }
MISTAKE(host_sum, "uninitialized", "total") { float total; for (int i = 0; i < 3; i++) total += i; }  // <- host_sum
MISTAKE(host_reference, "uninitialized", "ref[0]") { float* ref = new float[4]; ref[0] += 1; }  // <- host_reference
MISTAKE(pointer_never_allocated, "uninitialized", "d_a") { float* d_a; dot<<<1, 1>>>(d_a, fresh(1)); }  // <- pointer_never_allocated

__global__ void thrown_away(const float* a, float* out) {
  float v = a[threadIdx.x] * 2;  // <- sum_thrown_away
  if (threadIdx.x < 16) out[threadIdx.x] = v;
}
WARNING(sum_thrown_away, "uninitialized", "a[16]") { thrown_away<<<1, 32>>>(half_set<float>(), fresh(32)); }

struct Padded { char c; double d; int unset; };
__device__ Padded make() { Padded p; p.c = 1; p.d = 2; return p; }
__device__ void set(float& x, int* y) { x = 1; *y = 2; }
__global__ void tidy(Padded* out, float* f) {
  float x, s, c;
  int y;
  set(x, &y);
  sincosf(0, &s, &c);
  Padded p = make();
  out[0] = p;
  out[1] = out[0];
  float zero = 0;
  f[0] = zero / zero;
  f[1] = f[0] * 2 + x + y + s + c + out[1].d;
}
LEGAL(padding_outputs_and_own_nans) { tidy<<<1, 1>>>(fresh<Padded>(2), fresh(2)); sync_ok(); }

__global__ void bytes(unsigned char* image, int* sum) { image[0] = 0xA5; image[4] = 0xA5; *sum = image[0] + image[4]; }
LEGAL(bytes_that_look_like_junk) { bytes<<<1, 1>>>(fresh<unsigned char>(5), fresh<int>(1)); sync_ok(); }

LEGAL(ordinary_host_code) {
  int n;
  float x;
  char line[64];
  std::istringstream("3 4.5") >> n >> x;
  snprintf(line, sizeof line, "%d", n);
  std::map<std::string, std::vector<bool>> m;
  m[line].resize(100, true);
  struct Bits { unsigned a : 3, b : 5; } *bits = new Bits[2];
  bits[0].a = 1;
  Padded p;
  p.c = 1;
  Padded q = p;
  float* scratch = new float[8];
  std::vector<float> copy(scratch, scratch + 8);
  try { throw std::string("x"); } catch (const std::string& s) { n += s.size(); }
  EXPECT(n == 4 && x == 4.5f && m["3"][99] && q.c == 1 && bits[0].a == 1);
}

template <typename T>
__global__ void broadcast(T* out, int from) {
  T value;
  if (threadIdx.x == 0) value = 5;
  value = __shfl_sync(0xffffffff, value, from);
  out[threadIdx.x] = value + 1;  // <- shuffled_from_an_unset_lane
}
LEGAL(broadcast_from_the_one_lane_that_is_set) { broadcast<<<1, 32>>>(fresh<int>(32), 0); broadcast<<<1, 32>>>(fresh(32), 0); sync_ok(); }
MISTAKE(shuffled_from_an_unset_lane, "uninitialized", "value") { broadcast<<<1, 32>>>(fresh<int>(32), 1); }

__global__ void gather_neighbours(const int* in, int* out, int n) {
  __shared__ int s[34];
  int left, right;
  s[threadIdx.x + 1] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x > 0) left = s[threadIdx.x];
  right = threadIdx.x < 31 ? s[threadIdx.x + 2] : 0;
  out[threadIdx.x] = (threadIdx.x > 0 ? left : 0) + right + (n ? s[threadIdx.x] : 0);  // <- halo_never_loaded
}
LEGAL(guarded_reads_of_a_partly_filled_tile) { gather_neighbours<<<1, 32>>>(counting<int>(32), fresh<int>(32), 0); sync_ok(); }
MISTAKE(halo_never_loaded, "uninitialized", "s[0]") { gather_neighbours<<<1, 32>>>(counting<int>(32), fresh<int>(32), 1); }

MISTAKE(static_result_never_written, "uninitialized", "h[16]") {
  static float h[32];
  cudaMemcpy(h, half_set<float>(), sizeof h, cudaMemcpyDeviceToHost);
  for (float v : h) if (fabsf(v - 0) > 1e-3f) puts("wrong");  // <- static_result_never_written
}
