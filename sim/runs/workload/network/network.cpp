#include "workload/network/network.hpp"

#include <cmath>

namespace profsim::workload {

Network::Network(Gpu& gpu, bool graphs)
    : gpu_(gpu),
      tensors_{.samples = gpu.allocate(std::size_t{sample_count} * sample_size),
               .parameters = gpu.allocate(parameter_count),
               .gradients = gpu.allocate(parameter_count + 1),
               .activations = gpu.allocate(activation_count),
               .deltas = gpu.allocate(activation_count),
               .errors = gpu.allocate(sample_count),
               .loss = gpu.allocate(1)} {
  std::array<float, parameter_count> parameters{};
  for (float& parameter : parameters) parameter = next_random() / 2;
  gpu_.upload(tensors_.parameters, parameters, Stream::main);
  gpu_.clear(tensors_.gradients, parameter_count + 1);
  gpu_.synchronize();
  if (!graphs) return;
  for (std::size_t index = 0; index < graphs_.size(); ++index) {
    graphs_[index] = gpu_.capture([&] { queue(static_cast<Pass>(index)); });
  }
}

void Network::run(Pass pass) {
  if (pass == Pass::forward) upload_batch();
  if (const auto& launch_graph = graphs_[static_cast<std::size_t>(pass)]) {
    launch_graph();
    // Where CUPTI gives a graph's kernels wrong ids, only the clock can say which batch they belong to.
    gpu_.synchronize();
  } else {
    queue(pass);
  }
  if (pass == Pass::forward) loss_ = gpu_.download(tensors_.loss);
}

// From -1 to 1, and the same with every standard library.
float Network::next_random() {
  random_state_ = random_state_ * 1664525 + 1013904223;
  return static_cast<float>(random_state_ >> 8) / (1 << 23) - 1;
}

void Network::upload_batch() {
  std::array<float, std::size_t{sample_count} * sample_size> samples{};
  for (float* sample = samples.data(); sample != samples.data() + samples.size(); sample += sample_size) {
    for (int input = 0; input < input_count; ++input) sample[input] = next_random();
    sample[input_count] = std::abs(sample[0] + sample[1]) - sample[2] + sample[3] / 2;
  }
  gpu_.wait(Stream::side, Stream::main);  // the last backward pass reads the old batch
  gpu_.upload(tensors_.samples, samples, Stream::side);
  gpu_.wait(Stream::main, Stream::side);
}

void Network::queue(Pass pass) {
  const auto launch = [&](Kernel kernel, Stream stream = Stream::main) {
    gpu_.launch(kernel, tensors_, stream);
  };
  switch (pass) {
    case Pass::forward:
      launch(Kernel::forward_hidden);
      launch(Kernel::forward_output);
      return launch(Kernel::forward_loss);
    case Pass::backward:
      gpu_.wait(Stream::side, Stream::main);
      launch(Kernel::backward_output, Stream::side);
      launch(Kernel::backward_hidden);
      launch(Kernel::backward_input);
      return gpu_.wait(Stream::main, Stream::side);
    case Pass::update:
      launch(Kernel::update_parameters);
      return gpu_.clear(tensors_.gradients, parameter_count + 1);
  }
}

}  // namespace profsim::workload
