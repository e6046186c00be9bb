#pragma once

#include <cuda.h>

#include <vector>

#include "recorder/recording.hpp"

namespace profsim::recorder {

/// The few calls of the CUDA driver that the back end needs. They are looked up at run time, so a program
/// starts without a driver, and may link whichever CUDA runtime it likes. Failures throw std::runtime_error.
class Driver {
 public:
  /// Fails unless there is a driver and a device.
  Driver();

  [[nodiscard]] const std::vector<GpuProperties>& gpus() const { return gpus_; }
  /// Waits for this thread's context and for each device's primary one. Makes no new context.
  void synchronize() const;

 private:
  [[nodiscard]] GpuProperties describe(CUdevice device) const;
  void synchronize_primary_context(CUdevice device, CUcontext current) const;
  template <class Function, class... Arguments>
  void call(const char* symbol, Arguments... arguments) const;
  [[nodiscard]] void* find(const char* symbol) const;

  void* library_ = nullptr;  // never closed: the driver cannot be unloaded
  std::vector<CUdevice> devices_;
  std::vector<GpuProperties> gpus_;
};

}  // namespace profsim::recorder
