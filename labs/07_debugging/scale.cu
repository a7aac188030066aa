// Lab 07, stage 2. Read docs/labs/07_debugging.md, then run ./workbook check 7.
//
// Bug report: "Segmentation fault, and not one CHECK complains. I did give the elements their own
// memory on the device. A printf in the kernel never shows."
#include "common.h"
#include "matrix.h"

__global__ void scale_kernel(const Matrix* m, float factor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < m->height * m->width) m->elements[i] *= factor;
}

// Multiplies every element of m by `factor`. m is on the host, and m.stride == m.width.
void scale(Matrix m, float factor) {
  const int count = m.height * m.width;
  float* device_elements = nullptr;
  CHECK(cudaMalloc(&device_elements, sizeof(float) * count));
  CHECK(cudaMemcpy(device_elements, m.elements, sizeof(float) * count, cudaMemcpyHostToDevice));

  Matrix* device_m = nullptr;
  CHECK(cudaMalloc(&device_m, sizeof(Matrix)));
  CHECK(cudaMemcpy(device_m, &m, sizeof(Matrix), cudaMemcpyHostToDevice));
  device_m->elements = device_elements;

  scale_kernel<<<(count + 127) / 128, 128>>>(device_m, factor);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(m.elements, device_elements, sizeof(float) * count, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device_m));
  CHECK(cudaFree(device_elements));
}
