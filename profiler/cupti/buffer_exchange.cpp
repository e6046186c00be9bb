#include "buffer_exchange.hpp"

#include <cupti_activity.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "cupti_error.hpp"

namespace profsim::recorder {
namespace {

// Each thread that calls CUDA holds a buffer, so there must be many. A mebibyte is the least that NVIDIA
// advises.
constexpr std::size_t least_buffer_count = 16;
constexpr std::size_t usual_buffer_size = 1 << 20;
constexpr std::size_t spare_buffer_size = 16 << 10;

bool holds_a_record(const std::uint8_t* bytes, std::size_t valid_size) {
  CUpti_ActivityKind kind = CUPTI_ACTIVITY_KIND_INVALID;
  if (bytes != nullptr && valid_size >= sizeof kind) std::memcpy(&kind, bytes, sizeof kind);
  return kind != CUPTI_ACTIVITY_KIND_INVALID;
}

}  // namespace

BufferExchange& BufferExchange::instance() {
  static auto* const exchange = new BufferExchange;
  return *exchange;
}

bool BufferExchange::claim(std::size_t limit_bytes, bool may_decline) {
  if (owner_.is_another()) return false;
  const std::lock_guard lock(mutex_);
  if (limit_bytes_ > 0) return false;
  limit_bytes_ = limit_bytes;
  buffer_size_ = std::min(usual_buffer_size, limit_bytes / least_buffer_count / 8 * 8);
  may_decline_ = may_decline;
  saw_another_client_ = false;
  return true;
}

void BufferExchange::release() noexcept {
  const std::lock_guard lock(mutex_);
  for (const Buffer& buffer : idle_) allocated_bytes_ -= buffer.size;
  idle_.clear();
  limit_bytes_ = buffer_size_ = 0;
}

void BufferExchange::register_callbacks() {
  const auto requested = [](std::uint8_t** bytes, std::size_t* size, std::size_t* most_records) noexcept {
    *most_records = 0;
    instance().lend(bytes, size);
  };
  const auto completed = [](CUcontext, std::uint32_t, std::uint8_t* bytes, std::size_t,
                            std::size_t valid_size) noexcept { instance().take_back(bytes, valid_size); };
  check_cupti(cuptiActivityRegisterCallbacks(requested, completed), "cuptiActivityRegisterCallbacks");
}

void BufferExchange::set_parser(std::shared_ptr<const BufferParser> parser) noexcept {
  std::unique_lock lock(mutex_);
  parser_.reset();
  parse_ended_.wait(lock, [&] { return parse_count_ == 0; });
  parser_ = std::move(parser);
}

void BufferExchange::lend(std::uint8_t** bytes, std::size_t* size) noexcept {
  *bytes = nullptr;
  *size = 0;
  if (owner_.is_another()) return;
  const std::lock_guard lock(mutex_);
  try {
    if (idle_.empty()) {
      const bool fits = limit_bytes_ > 0 && allocated_bytes_ + buffer_size_ <= limit_bytes_;
      if (!fits && may_decline_) return;
      const std::size_t new_size = fits ? buffer_size_ : spare_buffer_size;
      // Room for every buffer in both lists, so that taking one back cannot fail.
      idle_.reserve(lent_.size() + parse_count_ + 1);
      idle_.push_back({std::unique_ptr<std::uint8_t[]>(new std::uint8_t[new_size]), new_size});
      allocated_bytes_ += new_size;
    }
    lent_.push_back(std::move(idle_.back()));
    idle_.pop_back();
  } catch (const std::bad_alloc&) {
    return;  // CUPTI counts what it then drops
  }
  *bytes = lent_.back().bytes.get();
  *size = lent_.back().size;
}

void BufferExchange::take_back(std::uint8_t* bytes, std::size_t valid_size) noexcept {
  if (owner_.is_another()) return;
  std::unique_lock lock(mutex_);
  const auto lent = std::find_if(lent_.begin(), lent_.end(),
                                 [&](const Buffer& buffer) { return buffer.bytes.get() == bytes; });
  if (lent == lent_.end()) {
    if (holds_a_record(bytes, valid_size)) saw_another_client_ = true;
    return;
  }
  Buffer buffer = std::move(*lent);
  lent_.erase(lent);

  if (const auto parser = parser_) {
    ++parse_count_;
    lock.unlock();  // parsing calls CUPTI
    parser->parse(bytes, std::min(valid_size, buffer.size));
    lock.lock();
    if (--parse_count_ == 0) parse_ended_.notify_all();
  }
  if (buffer.size == buffer_size_ && allocated_bytes_ <= limit_bytes_) {
    idle_.push_back(std::move(buffer));
  } else {
    allocated_bytes_ -= buffer.size;
  }
}

}  // namespace profsim::recorder
