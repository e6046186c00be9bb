#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "buffer_parser.hpp"
#include "recorder/owning_process.hpp"

namespace profsim::recorder {

/// Lends pooled buffers to CUPTI, and has them parsed when they come back. CUPTI's callbacks carry no pointer
/// and cannot be unregistered, so there is one for the process, and it is never destroyed.
class BufferExchange {
 public:
  static BufferExchange& instance();

  /// Returns false if another collector has it, or a parent process had. With `may_decline`, a request over
  /// the limit gets no buffer.
  bool claim(std::size_t limit_bytes, bool may_decline);
  void release() noexcept;

  /// Makes this the target of CUPTI's buffer callbacks.
  static void register_callbacks();
  /// With no parser, buffers come back unread. Returns once the last parser is out of use.
  void set_parser(std::shared_ptr<const BufferParser> parser) noexcept;
  /// Whether CUPTI has handed back another client's records since the last such call.
  bool saw_another_client() noexcept { return saw_another_client_.exchange(false); }

 private:
  struct Buffer {
    std::unique_ptr<std::uint8_t[]> bytes;
    std::size_t size = 0;
  };

  BufferExchange() = default;
  void lend(std::uint8_t** bytes, std::size_t* size) noexcept;
  void take_back(std::uint8_t* bytes, std::size_t valid_size) noexcept;

  const OwningProcess owner_;
  std::atomic<bool> saw_another_client_ = false;
  std::mutex mutex_;
  std::condition_variable parse_ended_;
  std::vector<Buffer> idle_, lent_;
  std::shared_ptr<const BufferParser> parser_;
  std::size_t parse_count_ = 0;
  std::size_t allocated_bytes_ = 0;
  std::size_t limit_bytes_ = 0;  // 0 while not claimed
  std::size_t buffer_size_ = 0;
  bool may_decline_ = false;
};

}  // namespace profsim::recorder
