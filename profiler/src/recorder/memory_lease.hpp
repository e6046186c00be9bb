#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

namespace profsim::recorder {

/// A share of a byte count that several recordings draw on. It is given back on destruction.
class MemoryLease {
 public:
  using Total = std::shared_ptr<std::atomic<std::size_t>>;

  MemoryLease() = default;
  MemoryLease(Total total, std::size_t limit_bytes) : total_(std::move(total)), limit_bytes_(limit_bytes) {}
  MemoryLease(MemoryLease&& other) noexcept { *this = std::move(other); }
  MemoryLease& operator=(MemoryLease&& other) noexcept {
    std::swap(total_, other.total_);
    std::swap(limit_bytes_, other.limit_bytes_);
    std::swap(held_bytes_, other.held_bytes_);
    return *this;
  }
  ~MemoryLease() {
    if (total_) *total_ -= held_bytes_;
  }

  /// Leaves the last sixteenth alone, so that a trace that overflows still has its steps.
  bool grow(std::size_t bytes) { return grow_up_to(limit_bytes_ - limit_bytes_ / 16, bytes); }
  bool grow_into_reserve(std::size_t bytes) { return grow_up_to(limit_bytes_, bytes); }

  /// What one more element of a std::deque costs, with its share of the block's header and of the block map.
  template <class Element>
  static constexpr std::size_t cost = sizeof(Element) + sizeof(Element) / 8;

 private:
  bool grow_up_to(std::size_t limit_bytes, std::size_t bytes) {
    if (!total_) return true;
    if (total_->fetch_add(bytes) + bytes > limit_bytes) {
      *total_ -= bytes;
      return false;
    }
    held_bytes_ += bytes;
    return true;
  }

  Total total_;
  std::size_t limit_bytes_ = 0;
  std::size_t held_bytes_ = 0;
};

}  // namespace profsim::recorder
