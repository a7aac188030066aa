// Times one lab's matmul beside cuBLAS and a tuned cuBLASLt, and measures their errors against
// float64.
//
//   nvcc -O3 -std=c++17 -arch=native -Icommon/include -lcublas -o matmul_bench
//        tests/bench/gpu/matmul_bench.cu solutions/NN_name/matmul.cu
//   ./matmul_bench [--rounds N] [--loops] [--no-shortcuts] [--ceilings] [--out FILE] 4096
//   8192x512x4096 ...
//
// It writes one JSON object a line: the GPU, then each result. `workbook bench` presents them.
// Exit status: 0; 1 a wrong product or a CUDA error; 2 wrong usage; 3 no GPU.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ceilings.h"
#include "gpu_record.h"
#include "problem.h"
#include "records.h"
#include "shortcuts/switch.h"
#include "timing.h"
#include "tuned_cublaslt.h"

// The labs' signatures. They are weak, so those that the linked file does not define are null.
[[gnu::weak]] void matmul(const float* a, const float* b, float* c, int m, int n, int k);
[[gnu::weak]] void matmul(Matrix a, Matrix b, Matrix c);
[[gnu::weak]] void matmul(MatrixOf<__half> a, MatrixOf<__half> b, Matrix c);
[[gnu::weak]] void matmul(MatrixOf<__nv_bfloat16> a, MatrixOf<__nv_bfloat16> b, Matrix c);

namespace bench {
namespace {

template <typename Element>
using Matmul = void (*)(MatrixOf<Element>, MatrixOf<Element>, Matrix);
using PointerMatmul = void (*)(const float*, const float*, float*, int, int, int);

struct Options {
  std::vector<Shape> shapes;
  int rounds = 3;
  Method method = Method::kSingleCalls;
  bool shortcuts = true;
  bool ceilings = false;
  std::FILE* out = stdout;  // A file keeps the results apart from whatever the lab prints.
};

Shape parse_shape(const std::string& text) {
  const std::size_t first = text.find('x');
  const std::size_t last = text.rfind('x');
  if (first == std::string::npos) return {parse_count(text), parse_count(text), parse_count(text)};
  if (first == last) quit(2, "'" + text + "' is neither N nor MxNxK");
  return {parse_count(text.substr(0, first)), parse_count(text.substr(first + 1, last - first - 1)),
          parse_count(text.substr(last + 1))};
}

Options parse_options(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (word == "--ceilings") {
      options.ceilings = true;
    } else if (word == "--loops") {
      options.method = Method::kLoops;
    } else if (word == "--no-shortcuts") {
      options.shortcuts = false;
    } else if (word == "--rounds" && i + 1 < argc) {
      options.rounds = parse_count(argv[++i]);
    } else if (word == "--out" && i + 1 < argc) {
      options.out = open_for_results(argv[++i]);
    } else if (word.rfind("--", 0) == 0) {
      quit(2,
           "usage: matmul_bench [--rounds N] [--loops] [--no-shortcuts] [--ceilings] [--out FILE] "
           "(N | MxNxK)...");
    } else {
      options.shapes.push_back(parse_shape(word));
    }
  }
  return options;
}

void require_memory_for(Shape shape) {
  const double m = shape.m, n = shape.n, k = shape.k;
  const double needed = 12.0 * (m * k + k * n) + 16.0 * m * n;  // With the float64 copies.
  std::size_t free = 0;
  std::size_t total = 0;
  CHECK(cudaMemGetInfo(&free, &total));
  if (needed > static_cast<double>(free)) {
    quit(2, std::to_string(shape.m) + "x" + std::to_string(shape.n) + "x" +
                std::to_string(shape.k) + " and its float64 check do not fit in the GPU's memory");
  }
}

void print_side(std::FILE* out, const char* prefix, Shape shape, Timing timing, double error) {
  const double tflops = 2e-12 * shape.m * shape.n * shape.k / timing.median_seconds;
  const std::pair<const char*, double> fields[] = {{"tflops", tflops},
                                                   {"seconds", timing.median_seconds},
                                                   {"spread", timing.spread},
                                                   {"calls", timing.calls},
                                                   {"error", error}};
  for (const auto& [name, value] : fields) {
    std::fprintf(out, ", \"%s%s\": %s", prefix, name, json_number(value).c_str());
  }
}

// Returns whether the output of the timed calls was right.
template <typename Element>
bool measure(Matmul<Element> lab, cublasHandle_t cublas, const CublasLt& cublaslt, Shape shape,
             const Options& options) {
  require_memory_for(shape);
  const Problem<Element> problem(cublas, shape);
  const DeviceArray<float> ours(std::size_t{1} * shape.m * shape.n);
  const DeviceArray<float> theirs(ours.size());
  CHECK(cudaMemset(ours.data(), 0xFF, ours.bytes()));  // NaN, wherever the lab writes nothing.
  const Matrix c{shape.n, shape.m, shape.n, ours.data()};

  const TunedCublasLt<Element> tuned(cublaslt, problem, theirs.data());
  std::vector<Work> works{[&] { lab(problem.a(), problem.b(), c); },
                          [&] { problem.multiply_with_cublas(theirs.data()); }};
  if (tuned.exists()) works.emplace_back([&] { tuned.multiply(); });
  const std::vector<Timing> timings = time_in_turns(works, options.rounds, options.method);
  const auto error_of_peer = [&](const Work& peer) {
    peer();
    return problem.error_of(theirs.data());
  };

  // Any order of FP32 sums passes, and TF32 (3e-4) does not. Tensor cores and very long sums lose
  // more, in cuBLAS too.
  const double error = problem.error_of(ours.data());
  const double cublas_error = error_of_peer(works[1]);
  const double limit = std::max({2e-5, 6e-8 * std::sqrt(shape.k), 4.0 * cublas_error});
  const bool correct = error <= limit;

  std::fprintf(options.out, R"({"m": %d, "n": %d, "k": %d, "inputs": "%s", "correct": %s)", shape.m,
               shape.n, shape.k, Format<Element>::kName, correct ? "true" : "false");
  print_side(options.out, "", shape, timings[0], error);
  print_side(options.out, "cublas_", shape, timings[1], cublas_error);
  if (tuned.exists())
    print_side(options.out, "cublaslt_", shape, timings[2], error_of_peer(works[2]));
  std::fputs("}\n", options.out);
  std::fflush(options.out);
  return correct;
}

void write_gpu(const Options& options) {
  Record gpu = describe_gpu();
  if (options.ceilings) {
    int multiprocessors = 0;
    CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    const Ceilings ceilings = measure_ceilings(multiprocessors, options.rounds);
    gpu.number("fp32_tflops", ceilings.fp32_tflops)
        .number("copy_terabytes_per_second", ceilings.copy_terabytes_per_second);
  }
  gpu.write_line(options.out);
}

void through_pointers(Matrix a, Matrix b, Matrix c) {
  matmul(a.elements, b.elements, c.elements, c.height, c.width, a.width);
}

int run(const Options& options) {
  Matmul<float> fp32 = matmul;
  const Matmul<__half> fp16 = matmul;
  const Matmul<__nv_bfloat16> bf16 = matmul;
  const PointerMatmul pointers = matmul;
  if (fp32 == nullptr && pointers != nullptr) fp32 = through_pointers;
  if (fp32 == nullptr && fp16 == nullptr && bf16 == nullptr) {
    quit(1, "the lab's file defines no matmul with one of the workbook's signatures");
  }

  write_gpu(options);
  cublasHandle_t cublas = nullptr;
  CHECK_CUBLAS(cublasCreate(&cublas));

  const CublasLt cublaslt;
  std::optional<shortcuts::Off> own_kernels_only;
  if (!options.shortcuts) own_kernels_only.emplace();
  bool correct = true;
  for (const Shape shape : options.shapes) {
    if (fp32 != nullptr) correct &= measure(fp32, cublas, cublaslt, shape, options);
    if (fp16 != nullptr) correct &= measure(fp16, cublas, cublaslt, shape, options);
    if (bf16 != nullptr) correct &= measure(bf16, cublas, cublaslt, shape, options);
  }
  CHECK_CUBLAS(cublasDestroy(cublas));
  return correct ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  setenv("NVIDIA_TF32_OVERRIDE", "0", 1);  // Whatever the shell says, cuBLAS runs true FP32.
  return bench::run(bench::parse_options(argc, argv));
}
