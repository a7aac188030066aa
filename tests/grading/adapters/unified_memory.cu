#include "adapter.h"

int* allocate_matrix(int n);
void free_matrix(int* matrix);
void matmul(const int* a, const int* b, int* c, int n);
int count_errors(const int* a, const int* b, const int* c, int n);
void prefetch_matrix(const int* matrix, int n);

static cudaError_t select_device(int device) { return cudaSetDevice(device); }

EXPORT(allocate_matrix);
EXPORT(free_matrix);
EXPORT(matmul);
EXPORT(count_errors);
EXPORT(prefetch_matrix);
EXPORT(select_device);
