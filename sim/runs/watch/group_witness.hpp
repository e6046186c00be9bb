#pragma once

#include <sys/types.h>

#include <cstdint>

namespace profsim {

/// Tells a signal that was sent to this process alone from one that its whole group or job got, which the
/// signal itself does not say. It is an idle process in the same group that holds every signal back. It has
/// another name than ours, so that `pkill profsim` passes it by.
class GroupWitness {
 public:
  GroupWitness() { start(); }
  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;
  ~GroupWitness();

  /// Whether it has had this signal since that was last asked. It waits a moment for one that is on its way.
  bool also_got(int signal);

 private:
  void start();

  pid_t process_ = -1;
  int input_ = -1;                     ///< it ends when this is closed
  std::uint64_t earlier_signals_ = 0;  ///< that the processes before this one held
};

}  // namespace profsim
