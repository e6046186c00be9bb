#include "document/edit/edited_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/text_file.hpp"

namespace profsim {
namespace {

constexpr std::size_t context_line_count = 3;

std::string diff_line(char sign, const std::string& line) {
  if (line.ends_with('\n')) return sign + line;
  return sign + line + "\n\\ No newline at end of file\n";
}

std::string diff_range(std::size_t first_index, std::size_t count) {
  return fmt::format("{},{}", first_index + (count > 0 ? 1 : 0), count);
}

}  // namespace

std::vector<EditedFile::Line> EditedFile::split(std::string_view text) {
  std::vector<Line> lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view end = text.substr(length, text.substr(length).starts_with("\r\n") ? 2 : 1);
    lines.push_back({std::string(text.substr(0, length)), std::string(end)});
    text.remove_prefix(length + end.size());
  }
  return lines;
}

EditedFile::EditedFile(std::string name, std::string bytes)
    : name_(std::move(name)), original_bytes_(std::move(bytes)) {
  encoding_ = decode_text(original_bytes_, Position::in(name_)).encoding;
  lines_ = split(decode(original_bytes_).value().text);
  for (std::size_t index = 0; index < lines_.size(); ++index) lines_[index].old_index = index;
  old_lines_ = lines_;
}

std::string EditedFile::text() const {
  std::string text;
  for (const Line& line : lines_) text.append(line.text).append(line.end.empty() ? "" : "\n");
  return text;
}

std::string EditedFile::bytes() const {
  std::string text;
  for (const Line& line : lines_) text.append(line.text).append(line.end);
  return encode(text, encoding_);
}

void EditedFile::replace(std::string_view text) {
  const auto is_same = [](const Line& left, const Line& right) {
    return left.text == right.text && left.end.empty() == right.end.empty();
  };
  std::vector<Line> lines = split(text);
  const std::size_t shorter = std::min(lines.size(), lines_.size());
  std::size_t head = 0;
  for (; head < shorter && is_same(lines[head], lines_[head]); ++head) lines[head] = lines_[head];
  std::size_t old_end = lines_.size();
  std::size_t new_end = lines.size();
  while (std::min(old_end, new_end) > head && is_same(lines[new_end - 1], lines_[old_end - 1]))
    lines[--new_end] = lines_[--old_end];

  std::string usual_end = "\n";
  for (std::size_t index = 0; index <= head && index < lines_.size(); ++index) {
    if (!lines_[index].end.empty()) usual_end = lines_[index].end;
  }
  std::size_t old_index = head;
  for (std::size_t index = head; index < new_end; ++index) {
    std::size_t kept = old_index;
    while (kept < old_end && !is_same(lines_[kept], lines[index])) ++kept;
    if (kept < old_end) {
      lines[index] = lines_[kept];
      old_index = kept + 1;
    } else if (!lines[index].end.empty()) {
      lines[index].end = usual_end;
    }
  }
  lines_ = std::move(lines);
}

std::vector<Hunk> EditedFile::hunks() const {
  std::vector<Hunk> hunks;
  Hunk open;
  const auto close_before = [&](std::size_t old_index) {
    for (std::size_t index = open.old_index; index < old_index; ++index)
      open.removed.push_back(old_lines_[index].text + old_lines_[index].end);
    if (open.removed != open.added) hunks.push_back(std::move(open));
    open = {old_index + 1};
  };
  for (const Line& line : lines_)
    line.old_index ? close_before(*line.old_index) : open.added.push_back(line.text + line.end);
  close_before(old_lines_.size());
  return hunks;
}

std::string EditedFile::diff() const {
  const std::vector<Hunk> all = hunks();
  if (all.empty()) return "";
  const auto end_of = [](const Hunk& hunk) { return hunk.old_index + hunk.removed.size(); };
  // The tab ends a name that holds a space.
  std::string text =
      fmt::format("--- {0}{1}\n+++ {0}{1}\n", name_, name_.find(' ') != std::string::npos ? "\t" : "");
  const std::string mark = encoding_.form == Encoding{}.form ? encode("", encoding_) : "";
  std::size_t old_index = 0;
  std::size_t new_index = 0;
  for (auto hunk = all.begin(); hunk != all.end();) {
    const std::size_t skipped = hunk->old_index - std::min(hunk->old_index, context_line_count) - old_index;
    const std::size_t old_first = old_index += skipped;
    const std::size_t new_first = new_index += skipped;
    std::string body;
    const auto keep_until = [&](std::size_t end) {
      for (; old_index < std::min(end, old_lines_.size()); ++old_index, ++new_index)
        body += diff_line(
            ' ', (old_index == 0 ? mark : "") + old_lines_[old_index].text + old_lines_[old_index].end);
    };
    do {
      keep_until(hunk->old_index);
      for (const std::string& line : hunk->removed)
        body += diff_line('-', (old_index++ == 0 ? mark : "") + line);
      for (const std::string& line : hunk->added)
        body += diff_line('+', (new_index++ == 0 ? mark : "") + line);
    } while (++hunk != all.end() && hunk->old_index <= old_index + 2 * context_line_count);
    keep_until(end_of(*(hunk - 1)) + context_line_count);
    text += fmt::format("@@ -{} +{} @@\n{}", diff_range(old_first, old_index - old_first),
                        diff_range(new_first, new_index - new_first), body);
  }
  return text;
}

}  // namespace profsim
