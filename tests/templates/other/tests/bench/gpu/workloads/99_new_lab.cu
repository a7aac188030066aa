// What `workbook bench` times. A lab that is not timed needs no such file.
#include "../workload.h"
#include "matrix.h"

void mirror(Matrix a, Matrix out);

namespace {

void mirror_square(const bench::Trial& trial) {
  const int side = static_cast<int>(trial.size);
  const std::size_t count = std::size_t{1} * side * side;
  const bench::DeviceArray<float> a(count);
  const bench::DeviceArray<float> out(count);
  bench::fill(a, [](std::size_t i) { return bench::random_fraction(i); });

  bench::Job job{.amount = 2.0 * a.bytes()};
  job.work = [&] { mirror({side, side, side, a.data()}, {side, side, side, out.data()}); };
  job.is_right = [&] {
    const std::vector<float> values = bench::to_host(out);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t col = i % side;
      if (values[i] != bench::random_fraction(i - col + side - 1 - col)) return false;
    }
    return true;
  };
#ifndef __CUCPU__  // Only a card runs a peer. Put the headers of CUB and cuBLAS behind this too.
  const bench::DeviceArray<float> copy(count);
  job.peers = {{"a copy", [&] {
                  CHECK(cudaMemcpyAsync(copy.data(), a.data(), a.bytes(), cudaMemcpyDefault));
                }}};
#endif
  trial.measure(job);
}

}  // namespace

std::vector<bench::Case> bench::cases() {
  return {{.name = "square",
           .run = mirror_square,
           .size = 8192,
           .size_of = "floats a side",
           .checked_size = 70,
           .unit = Unit::kGigabytesPerSecond,
           .peer = "cudaMemcpyAsync"}};
}
