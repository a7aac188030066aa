// The check for `void transpose(Matrix a, Matrix out)` in the file transpose.cu.
#pragma once

#include "log.h"

namespace grading {

// With `padding`, the two matrices have different strides, both larger than their widths.
Log expect_transpose(int height, int width, int padding = 0);

}  // namespace grading
