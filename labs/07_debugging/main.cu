// The driver of lab 07: ./lab07 [STAGE [HEIGHT WIDTH]]. With no stage, it tries all five.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "driver.h"
#include "driver_data.h"
#include "matrix.h"

void row_maxima(Matrix m, float* maxima);
void scale(Matrix m, float factor);
void transpose(Matrix a, Matrix out);
void column_sums(Matrix m, float* sums);
void mat_vec(Matrix a, const float* x, float* y);

using Input = const driver::Mirrored<float>;

Matrix view_of(std::vector<float>& elements, Matrix shape) {
  return {shape.width, shape.height, shape.width, elements.data()};
}

bool try_row_maxima(Input& m) {
  std::vector<float> elements = m.host;
  std::vector<float> maxima(m.device.height);
  row_maxima(view_of(elements, m.device), maxima.data());
  auto row = m.host.begin();
  return std::all_of(maxima.begin(), maxima.end(), [&](float largest) {
    row += m.device.width;
    return largest == *std::max_element(row - m.device.width, row);
  });
}

bool try_scale(Input& m) {
  std::vector<float> elements = m.host;
  scale(view_of(elements, m.device), 3.0f);
  return std::equal(elements.begin(), elements.end(), m.host.begin(),
                    [](float after, float before) { return after == 3.0f * before; });
}

bool try_transpose(Input& m) {
  driver::Mirrored<float> out(m.device.width, m.device.height);
  transpose(m.device, out.device);
  return driver::is_transpose(m, out);
}

bool try_column_sums(Input& m) {
  const std::vector<float> ones(m.device.height, 1.0f);
  std::vector<float> sums(m.device.width);
  column_sums(m.device, sums.data());
  return driver::verify(ones.data(), m.host.data(), sums.data(), 1, m.device.width,
                        m.device.height);
}

bool try_mat_vec(Input& m) {
  driver::Mirrored<float> x(m.device.width, 1);
  driver::Mirrored<float> y(m.device.height, 1);
  x.randomise();
  mat_vec(m.device, x.device.elements, y.device.elements);
  y.fetch();
  return driver::verify(m.host.data(), x.host.data(), y.host.data(), m.device.height, 1,
                        m.device.width);
}

constexpr struct {
  const char* name;
  bool (*is_right)(Input&);
} kPieces[] = {{"row_maxima", try_row_maxima},
               {"scale", try_scale},
               {"transpose", try_transpose},
               {"column_sums", try_column_sums},
               {"mat_vec", try_mat_vec}};

int main(int argc, char** argv) {
  driver::Sizes sizes(argc, argv, "[STAGE [HEIGHT WIDTH]]", {0, 1, 3});
  const int only = sizes.next("STAGE", 0);
  const int height = sizes.next("HEIGHT", 60);
  const int width = sizes.next("WIDTH", 200);
  if (only > 5) driver::refuse("STAGE must be from 1 to 5, not %d", only);
  driver::require_room_for_product(height, width, 1);
  driver::require_memory(3.0 * sizeof(float) * height * width);

  driver::Mirrored<float> m(height, width);
  m.randomise();
  bool all_right = true;
  for (int stage = 1; stage <= 5; ++stage) {
    if (only != 0 && stage != only) continue;
    const bool right = kPieces[stage - 1].is_right(m);
    std::printf("%s on %d x %d: %s\n", kPieces[stage - 1].name, height, width,
                right ? "right" : "WRONG");
    std::fflush(stdout);  // The next piece may crash.
    all_right = all_right && right;
  }
  return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
