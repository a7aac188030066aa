#include "adapter.h"
#include "matrix_functions.h"

struct Printed {
  char text[grading::kMaxResultBytes];
};

static Printed print_to_text(Matrix m) {
  Printed printed{};
  std::FILE* out = fmemopen(printed.text, sizeof printed.text - 1, "w");
  print_matrix(m, out);
  std::fclose(out);
  return printed;
}

EXPORT(make_host_matrix);
EXPORT(make_device_matrix);
EXPORT(free_host_matrix);
EXPORT(free_device_matrix);
EXPORT(fill_matrix);
EXPORT(print_to_text);
EXPORT(copy_matrix);
EXPORT(sub_matrix);
EXPORT(add);
EXPORT(matmul);
