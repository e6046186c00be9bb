#include "document/write_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <cstring>
#include <fstream>
#include <limits>
#include <list>
#include <optional>

#include "document/signals_held.hpp"
#include "document/text_file.hpp"

namespace profsim {
namespace {

/// Writes from the start, and closes the descriptor. It leaves the cause of a failure in errno.
bool fill_and_close(int descriptor, std::string_view bytes, bool is_regular) {
  bool done = descriptor >= 0;
  for (std::string_view rest = bytes; done && !rest.empty();) {
    const ssize_t written = write(descriptor, rest.data(), rest.size());
    done = written >= 0 || errno == EINTR;
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  if (done && is_regular)
    done = ftruncate(descriptor, static_cast<off_t>(bytes.size())) == 0 && fsync(descriptor) == 0;
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  errno = cause;
  return done;
}

bool has_access_list([[maybe_unused]] const std::string& path) {
#ifdef __linux__
  return getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
#else
  return false;
#endif
}

BadInput cannot_write(const std::filesystem::path& path, std::string_view cause) {
  return {Position::in(path.string()), fmt::format("cannot write it, so nothing was changed: {}", cause)};
}

/// One file's new bytes, in a draft beside it until they are committed.
class Replacement {
 public:
  explicit Replacement(const NewContent& content) : content_(content) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    if (!draft_.empty()) unlink(draft_.c_str());
  }

  void prepare() {
    std::error_code is_new;
    target_ = std::filesystem::canonical(content_.path, is_new);
    if (is_new) target_ = content_.path;
    struct stat old {};
    if (stat(target_.c_str(), &old) == 0) {
      if ((old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
        throw cannot_write(content_.path, "it is read-only");
      require(access(target_.c_str(), W_OK) == 0);
      old_bytes_ = read_bytes(target_, std::numeric_limits<std::size_t>::max());
    }
    int descriptor = -1;
    for (int number = 0; descriptor < 0; ++number) {
      const std::string name = fmt::format("{}.{}.tmp", target_, number);
      descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old_bytes_ ? 0600 : 0666);
      require(descriptor >= 0 || errno == EEXIST);
      if (descriptor >= 0) draft_ = name;
    }
    draft_can_stand_in_ = !old_bytes_ || (old.st_nlink == 1 && !has_access_list(target_) &&
                                          fchown(descriptor, old.st_uid, old.st_gid) == 0 &&
                                          fchmod(descriptor, old.st_mode) == 0);
    require(fill_and_close(descriptor, content_.bytes, true));
  }

  /// Where a rename would change more than the bytes, or the file is mounted by itself, the draft has only
  /// shown that there is room.
  void commit() {
    is_touched_ = true;
    const bool is_renamed = draft_can_stand_in_ && rename(draft_.c_str(), target_.c_str()) == 0;
    require(is_renamed || old_bytes_);
    if (!is_renamed) unlink(draft_.c_str());
    draft_.clear();
    require(is_renamed || overwrite(content_.bytes));
  }

  void undo() const {
    if (is_touched_) std::ignore = old_bytes_ ? overwrite(*old_bytes_) : unlink(target_.c_str()) == 0;
  }

 private:
  void require(bool succeeded) const {
    if (!succeeded) throw cannot_write(content_.path, std::strerror(errno));
  }

  [[nodiscard]] bool overwrite(std::string_view bytes) const {
    return fill_and_close(open(target_.c_str(), O_WRONLY | O_CLOEXEC), bytes, true);
  }

  const NewContent& content_;
  std::string target_;
  std::string draft_;
  std::optional<std::string> old_bytes_;
  bool draft_can_stand_in_ = false;
  bool is_touched_ = false;
};

}  // namespace

void write_files(const std::vector<NewContent>& files) {
  const SignalsHeld held;
  std::list<Replacement> replacements;
  for (const NewContent& file : files) replacements.emplace_back(file).prepare();
  try {
    for (Replacement& replacement : replacements) replacement.commit();
  } catch (const BadInput&) {
    for (const Replacement& replacement : replacements) replacement.undo();
    throw;
  }
}

void require_replaceable(const std::filesystem::path& path, const OutputKind& kind) {
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent))
    throw BadInput(Position::in(path.string()),
                   fmt::format("this is a folder; name a file for {}", kind.name));
  if (!std::filesystem::is_regular_file(path, absent) || std::filesystem::is_empty(path, absent)) return;
  std::string start(4096, '\0');
  std::ifstream stream(path, std::ios::binary);
  start.resize(static_cast<std::size_t>(stream.read(start.data(), std::ssize(start)).gcount()));
  if (kind.is_ours(start)) return;
  throw BadInput(Position::in(path.string()),
                 fmt::format("this is not {} that profsim wrote, so it is not replaced; send the output "
                             "elsewhere, or remove the file",
                             kind.name));
}

void write_output(const std::filesystem::path& path, const OutputKind& kind, std::string bytes) {
  std::error_code reported_by_the_write;
  // Renaming onto a device or a pipe, such as /dev/stdout, would replace it.
  if (std::filesystem::is_other(path, reported_by_the_write)) {
    if (!fill_and_close(open(path.c_str(), O_WRONLY | O_CLOEXEC), bytes, false))
      throw cannot_write(path, std::strerror(errno));
    return;
  }
  require_replaceable(path, kind);
  std::filesystem::create_directories(path.parent_path(), reported_by_the_write);
  write_file(path, std::move(bytes));
}

}  // namespace profsim
