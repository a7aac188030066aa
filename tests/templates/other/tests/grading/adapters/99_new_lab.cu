// Declares the student's functions, and exports each so that checks can call it by name.
#include "adapter.h"
#include "matrix.h"

void mirror(Matrix a, Matrix out);

EXPORT(mirror);
