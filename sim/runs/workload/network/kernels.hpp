#pragma once

// The network's arithmetic, one element at a time. The GPU runs an element in each thread, and the simulated
// device runs the same code in a loop.

#ifdef __CUDACC__
#define PROFSIM_ON_BOTH __host__ __device__ inline
#else
#define PROFSIM_ON_BOTH inline
#endif

namespace profsim::workload {

constexpr int sample_count = 32;
constexpr int input_count = 4;
constexpr int unit_count = 16;  // in the hidden layer
constexpr int threads_per_block = 128;

constexpr int sample_size = input_count + 1;  // the inputs, then the target
constexpr int unit_size = input_count + 1;    // the weights, then the bias
constexpr int output_offset = unit_count * unit_size;
constexpr int parameter_count = output_offset + unit_count + 1;
constexpr int activation_count = sample_count * unit_count;

/// All in the device's memory.
struct Tensors {
  float* samples;
  float* parameters;
  float* gradients;  ///< one for each parameter, then the number of batches that they sum
  float* activations;
  float* deltas;
  float* errors;
  float* loss;
};

PROFSIM_ON_BOTH void forward_hidden_at(const Tensors& tensors, int index) {
  const int sample = index / unit_count * sample_size;
  const int unit = index % unit_count * unit_size;
  float sum = tensors.parameters[unit + input_count];
  for (int input = 0; input < input_count; ++input) {
    sum += tensors.parameters[unit + input] * tensors.samples[sample + input];
  }
  tensors.activations[index] = sum > 0 ? sum : 0;
}

PROFSIM_ON_BOTH void forward_output_at(const Tensors& tensors, int sample) {
  float sum = tensors.parameters[output_offset + unit_count];
  for (int unit = 0; unit < unit_count; ++unit) {
    sum += tensors.parameters[output_offset + unit] * tensors.activations[sample * unit_count + unit];
  }
  tensors.errors[sample] = sum - tensors.samples[sample * sample_size + input_count];
}

PROFSIM_ON_BOTH void forward_loss_at(const Tensors& tensors, int /*index*/) {
  float sum = 0;
  for (int sample = 0; sample < sample_count; ++sample)
    sum += tensors.errors[sample] * tensors.errors[sample];
  *tensors.loss = sum / sample_count;
}

PROFSIM_ON_BOTH void backward_output_at(const Tensors& tensors, int unit) {
  float sum = 0;
  for (int sample = 0; sample < sample_count; ++sample) {
    sum += tensors.errors[sample] * (unit < unit_count ? tensors.activations[sample * unit_count + unit] : 1);
  }
  tensors.gradients[output_offset + unit] += 2 * sum / sample_count;
  if (unit == 0) tensors.gradients[parameter_count] += 1;
}

PROFSIM_ON_BOTH void backward_hidden_at(const Tensors& tensors, int index) {
  const float weight = tensors.parameters[output_offset + index % unit_count];
  tensors.deltas[index] = tensors.activations[index] > 0 ? tensors.errors[index / unit_count] * weight : 0;
}

PROFSIM_ON_BOTH void backward_input_at(const Tensors& tensors, int index) {
  const int input = index % unit_size;
  float sum = 0;
  for (int sample = 0; sample < sample_count; ++sample) {
    const float value = input < input_count ? tensors.samples[sample * sample_size + input] : 1;
    sum += tensors.deltas[sample * unit_count + index / unit_size] * value;
  }
  tensors.gradients[index] += 2 * sum / sample_count;
}

PROFSIM_ON_BOTH void update_parameters_at(const Tensors& tensors, int index) {
  constexpr float learning_rate = 0.1F;
  tensors.parameters[index] -= learning_rate * tensors.gradients[index] / tensors.gradients[parameter_count];
}

/// Each kernel's name, and how many elements it has.
#define PROFSIM_EACH_KERNEL(EACH)         \
  EACH(forward_hidden, activation_count)  \
  EACH(forward_output, sample_count)      \
  EACH(forward_loss, 1)                   \
  EACH(backward_output, unit_count + 1)   \
  EACH(backward_hidden, activation_count) \
  EACH(backward_input, output_offset)     \
  EACH(update_parameters, parameter_count)

#define PROFSIM_ENUMERATOR(name, element_count) name,
enum class Kernel { PROFSIM_EACH_KERNEL(PROFSIM_ENUMERATOR) };
#undef PROFSIM_ENUMERATOR

constexpr int block_count_for(int element_count) {
  return (element_count + threads_per_block - 1) / threads_per_block;
}

}  // namespace profsim::workload
