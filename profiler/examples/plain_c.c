/* The same fit in C, on the CPU. With profsim_cupti_backend() it would record a GPU's work too. */
#include <profsim/profiler.h>
#include <stdio.h>

static void print_path(const profsim_trace* trace, void* user_data) {
  (void)user_data;
  printf("wrote %s\n", trace->path);
}

int main(int count, char** arguments) {
  const profsim_options options = {.struct_size = sizeof options,
                                   .wait = 2,
                                   .warmup = 1,
                                   .active = 3,
                                   .repeat = 1,
                                   .folder = count > 1 ? arguments[1] : "traces",
                                   .on_trace = print_path};
  profsim_profiler* profiler = profsim_start(profsim_host_backend(), &options);
  double slope = 0;
  for (int step = 0; step < 20; ++step) {
    profsim_range* range = profsim_range_begin(profiler, "backward");
    double gradient = 0;
    for (int point = 0; point < 1024; ++point) {
      const double x = point / 1024.0;
      gradient += 2 * (slope * x - 3 * x) * x / 1024;
    }
    profsim_range_end(range);
    slope -= gradient;
    profsim_step(profiler);
  }
  printf("slope %.3f\n", slope);
  return profsim_stop(profiler) ? 0 : 1;
}
