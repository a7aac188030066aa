#include "../workload.h"

void negate(const float* in, float* out, int count);

namespace {

void negate_fractions(const bench::Trial& trial) {
  const bench::DeviceArray<float> in(trial.size);
  const bench::DeviceArray<float> out(trial.size);
  bench::fill(in, [](std::size_t i) { return bench::random_fraction(i); });

  bench::Job job{.amount = 2.0 * in.bytes()};
  job.work = [&] { negate(in.data(), out.data(), trial.size); };
  job.is_right = [&] {
    const std::vector<float> values = bench::to_host(out);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] != -bench::random_fraction(i)) return false;
    }
    return true;
  };
#ifndef __CUCPU__  // Only a card runs a peer. Put the headers of CUB and cuBLAS behind this too.
  const bench::DeviceArray<float> copy(trial.size);
  job.peers = {{"a copy", [&] {
                  CHECK(cudaMemcpyAsync(copy.data(), in.data(), in.bytes(), cudaMemcpyDefault));
                }}};
#endif
  trial.measure(job);
}

}  // namespace

std::vector<bench::Case> bench::cases() {
  return {{.name = "fractions",
           .run = negate_fractions,
           .size = 1 << 26,
           .size_of = "floats",
           .checked_size = 5000,
           .unit = Unit::kGigabytesPerSecond,
           .peer = "cudaMemcpyAsync",
           .target = 0.9}};
}
