#include "trace/trace_file.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

namespace profsim::recorder {
namespace {

// Fails with EEXIST where rename would replace.
bool rename_unless_taken(const char* from, const char* to) {
#ifdef RENAME_NOREPLACE
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
  if (errno == EEXIST) return false;
#endif
  // Many network file systems lack that flag. Holding the temporary name keeps other writers off this one.
  if (access(to, F_OK) != 0) return std::rename(from, to) == 0;
  errno = EEXIST;
  return false;
}

}  // namespace

struct TraceFile::Deflater {
  Deflater() {
    constexpr int gzip_window_bits = 15 + 16;
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_window_bits, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::system_error(ENOMEM, std::generic_category(), "cannot start zlib");
    }
  }
  ~Deflater() { deflateEnd(&stream); }

  z_stream stream{};
  std::array<char, 32 << 10> buffer{};
};

TraceFile::TraceFile(const std::string& folder, const std::string& stem, bool gzip)
    : base_path_((std::filesystem::path(folder) / stem).string()),
      deflater_(gzip ? std::make_unique<Deflater>() : nullptr) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::system_error(error, "cannot make the folder " + folder);
  for (int attempt = 1; descriptor_ < 0; ++attempt) {
    temporary_path_ = path(attempt) + ".tmp";
    descriptor_ = open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST && errno != EINTR) fail();
  }
}

TraceFile::~TraceFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

void TraceFile::write(std::string_view bytes) {
  if (deflater_) return deflate_and_write(bytes, false);
  write_raw(bytes);
}

std::string TraceFile::commit() {
  if (deflater_) deflate_and_write({}, true);
  // A network file system may not say that it is full until now.
  if (close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) fail();
  for (int attempt = 1;; ++attempt) {
    std::string final_path = path(attempt);
    if (rename_unless_taken(temporary_path_.c_str(), final_path.c_str())) {
      temporary_path_.clear();
      return final_path;
    }
    if (errno != EEXIST) fail();
  }
}

std::string TraceFile::path(int attempt) const {
  return base_path_ + (attempt > 1 ? "_" + std::to_string(attempt) : "") + ".pt.trace.json" +
         (deflater_ ? ".gz" : "");
}

void TraceFile::deflate_and_write(std::string_view bytes, bool last) {
  auto& [stream, buffer] = *deflater_;
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  do {
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = static_cast<uInt>(buffer.size());
    deflate(&stream, last ? Z_FINISH : Z_NO_FLUSH);
    write_raw({buffer.data(), buffer.size() - stream.avail_out});
  } while (stream.avail_out == 0);
}

void TraceFile::write_raw(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail();
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void TraceFile::fail() const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write " + path(1));
}

}  // namespace profsim::recorder
