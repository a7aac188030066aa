#include "adapter.h"
#include "matrix.h"

void scale(Matrix m, float factor);

EXPORT(scale);
