#pragma once

#include <memory>
#include <string>

#include "trace/output.hpp"

namespace profsim::recorder {

/// A file that appears under its name only once it is whole, and never takes the place of another.
class TraceFile final : public Output {
 public:
  /// Makes the folder if need be. All failures throw std::system_error.
  TraceFile(const std::string& folder, const std::string& stem, bool gzip);
  /// Leaves nothing behind unless `commit` succeeded.
  ~TraceFile() override;
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;

  void write(std::string_view bytes) override;
  /// Returns the file's path: FOLDER/STEM.pt.trace.json[.gz], with a number after the stem if that was taken.
  std::string commit();

 private:
  struct Deflater;

  [[nodiscard]] std::string path(int attempt) const;
  void deflate_and_write(std::string_view bytes, bool last);
  void write_raw(std::string_view bytes) const;
  [[noreturn]] void fail() const;

  std::string base_path_;
  std::string temporary_path_;
  std::unique_ptr<Deflater> deflater_;
  int descriptor_ = -1;
};

}  // namespace profsim::recorder
