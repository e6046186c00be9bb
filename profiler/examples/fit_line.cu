// Fits y = 3x on the GPU, and traces steps 3 to 5 into the folder that the first argument names.
#include <cstdio>
#include <profsim/profiler.hpp>

constexpr int point_count = 1024;

__device__ float slope;
__device__ float gradient;

__global__ void add_gradient() {
  const float x = static_cast<float>(threadIdx.x) / point_count;
  atomicAdd(&gradient, 2 * (slope * x - 3 * x) * x / point_count);
}

__global__ void descend() {
  slope -= gradient;
  gradient = 0;
}

int main(int count, char** arguments) {
  profsim::Profiler profiler(
      profsim::cupti_backend(),
      {.schedule = {.wait = 2, .warmup = 1, .active = 3, .repeat = 1},
       .folder = count > 1 ? arguments[1] : "traces",
       .on_trace = [](const auto& trace) { std::printf("wrote %s\n", trace.path.c_str()); }});
  for (int step = 0; step < 20; ++step) {
    {
      const auto range = profiler.range("backward");
      add_gradient<<<1, point_count>>>();
    }
    descend<<<1, 1>>>();
    profiler.step();
  }

  float learned = 0;
  if (const cudaError_t error = cudaMemcpyFromSymbol(&learned, slope, sizeof learned)) {
    std::fprintf(stderr, "cannot train: %s\n", cudaGetErrorString(error));
    return 3;
  }
  std::printf("slope %.3f\n", learned);
  return profiler.stop() ? 0 : 1;
}
