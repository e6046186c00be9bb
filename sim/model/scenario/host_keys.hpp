#pragma once

#include <memory>
#include <stdexcept>
#include <utility>

namespace profsim {

/// The values of one host's own keys, in a struct that only that host's folder knows.
class HostKeys {
 public:
  HostKeys() = default;
  template <class Keys>
  static HostKeys of() {
    HostKeys keys;
    keys.held_ = std::make_unique<Held<Keys>>();
    return keys;
  }
  HostKeys(const HostKeys& other) { *this = other; }
  HostKeys(HostKeys&&) = default;
  HostKeys& operator=(const HostKeys& other) {
    if (this != &other) held_ = other.held_ ? other.held_->copy() : nullptr;
    return *this;
  }
  HostKeys& operator=(HostKeys&&) = default;
  ~HostKeys() = default;

  /// Throws std::logic_error if the keys are another host's.
  template <class Keys>
  [[nodiscard]] const Keys& as() const {
    if (!held_ || held_->type != &type_tag<Keys>) throw std::logic_error("a host was given another's job");
    return static_cast<const Held<Keys>&>(*held_).keys;
  }
  template <class Keys>
  Keys& as() {
    return const_cast<Keys&>(std::as_const(*this).as<Keys>());
  }

  bool operator==(const HostKeys& other) const {
    if (!held_ || !other.held_) return held_ == other.held_;
    return held_->type == other.held_->type && held_->equals(*other.held_);
  }

 private:
  template <class Keys>
  static inline char type_tag = 0;  // only its address counts

  struct AnyHeld {
    explicit AnyHeld(const char* tag) : type(tag) {}
    virtual ~AnyHeld() = default;
    [[nodiscard]] virtual std::unique_ptr<AnyHeld> copy() const = 0;
    [[nodiscard]] virtual bool equals(const AnyHeld& same_type) const = 0;

    const char* type;
  };

  template <class Keys>
  struct Held final : AnyHeld {
    Held() : AnyHeld(&type_tag<Keys>) {}
    [[nodiscard]] std::unique_ptr<AnyHeld> copy() const override { return std::make_unique<Held>(*this); }
    [[nodiscard]] bool equals(const AnyHeld& same_type) const override {
      return keys == static_cast<const Held&>(same_type).keys;
    }

    Keys keys;
  };

  std::unique_ptr<AnyHeld> held_;
};

}  // namespace profsim
