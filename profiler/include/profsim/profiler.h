/* The profiler for C. Each call means what its namesake in profsim/profiler.hpp does, and accepts NULL for a
 * profiler or a range. */
#ifndef PROFSIM_PROFILER_H
#define PROFSIM_PROFILER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct profsim_backend profsim_backend;
typedef struct profsim_profiler profsim_profiler;
typedef struct profsim_range profsim_range;

enum { PROFSIM_TRAIN, PROFSIM_SANITY, PROFSIM_VAL, PROFSIM_TEST, PROFSIM_PREDICT };

enum {
  PROFSIM_UNAVAILABLE,
  PROFSIM_DEVICE_FAILED,
  PROFSIM_WRITE_FAILED,
  PROFSIM_TRACE_INCOMPLETE,
  PROFSIM_NOTHING_RECORDED,
  PROFSIM_HANDLER_FAILED,
  PROFSIM_MISUSE
};

/* Valid during the call of on_trace. */
typedef struct profsim_trace {
  const char* path;
  int phase;
  int partial;
  int64_t cycle, first_step, step_count;
  uint64_t dropped_record_count, incomplete_record_count;
} profsim_trace;

/* Set struct_size to sizeof(profsim_options), and active. Zero is the default of everything else. */
typedef struct profsim_options {
  size_t struct_size;
  int64_t wait, warmup, active, repeat, skip_first;
  int skip_first_wait;
  const char* folder;
  int rank, world_size;
  const char* worker;
  int gzip, folder_per_window;
  size_t memory_cap_bytes;
  void (*on_trace)(const profsim_trace* trace, void* user_data);
  void (*on_problem)(int kind, const char* message, void* user_data);
  void* user_data;
} profsim_options;

const profsim_backend* profsim_cupti_backend(void); /* link profsim::cupti for this one */
const profsim_backend* profsim_host_backend(void);

/* For a bad schedule or option, reports PROFSIM_MISUSE and returns NULL. */
profsim_profiler* profsim_start(const profsim_backend* backend, const profsim_options* options);
/* Stops and frees the profiler. Returns 1 if there was no problem since it started, and 0 otherwise. */
int profsim_stop(profsim_profiler* profiler);

void profsim_step(profsim_profiler* profiler);
void profsim_set_phase(profsim_profiler* profiler, int phase);
void profsim_set_step(profsim_profiler* profiler, int phase, int64_t step);
int64_t profsim_step_number(const profsim_profiler* profiler, int phase);
int profsim_available(const profsim_profiler* profiler);

/* NULL outside a recorded step. End each range once, before or after its profiler stops. */
profsim_range* profsim_range_begin(profsim_profiler* profiler, const char* name);
void profsim_range_end(profsim_range* range);

#ifdef __cplusplus
}
#endif

#endif
