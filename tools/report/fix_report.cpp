#include "report/fix_report.hpp"

#include <fmt/format.h>

#include <sstream>

#include "document/spelling.hpp"
#include "job/excerpt.hpp"
#include "report/job_words.hpp"

namespace profsim {
namespace {

constexpr std::size_t most_patch_lines = 24;

std::vector<std::string> changed_names(const Patch& patch) {
  std::vector<std::string> names;
  for (const EditedFile* file : patch.changed_files()) names.push_back(file->name());
  return names;
}

std::string given_up_text(const Patch& patch) {
  return patch.given_up.empty() ? "" : wrapped("  gives up: ", joined(patch.given_up, "; "), 4);
}

/// Tabs are kept, since they are the file's own indent.
std::string shown_line(const Patch& patch, const std::string& file, const std::string& line) {
  const std::string code = shown_new_code(patch, code_in(file, line));
  const std::size_t indent = std::min(code.find_first_not_of('\t'), code.size());
  return std::string(4 * indent, ' ') + printable(code.substr(indent));
}

std::vector<std::string> program_lines(const Patch& patch, const std::string& shown_file,
                                       const Palette& palette) {
  std::vector<std::string> lines;
  const std::vector<const EditedFile*> files = patch.changed_files();
  for (const EditedFile* file : files) {
    if (files.size() > 1 || file->name() != shown_file)
      lines.push_back(fmt::format("  in {}:\n", printable(file->name())));
    std::size_t old_index = 0;
    std::size_t new_index = 0;
    for (const Hunk& hunk : file->hunks()) {
      new_index += hunk.old_index - old_index;
      old_index = hunk.old_index;
      const auto add = [&](Ink ink, char sign, std::size_t number, const std::string& line) {
        lines.push_back(fmt::format(
            "  {:>3} {}\n", number,
            palette.paint(ink, fmt::format("{} {}", sign, shown_line(patch, file->name(), line)))));
      };
      for (const std::string& line : hunk.removed) add(Ink::red, '-', ++old_index, line);
      for (const std::string& line : hunk.added) add(Ink::green, '+', ++new_index, line);
    }
  }
  return lines;
}

/// Only the keys and flags that change, since the rest of their lines may hold a secret.
std::vector<std::string> config_lines(const Patch& patch, const Palette& palette) {
  const std::vector<std::string> names = changed_names(patch);
  std::vector<std::string> lines{
      names.empty() ? "  launch it with:\n" : fmt::format("  in {}:\n", printable(joined(names, " and ")))};
  std::istringstream paste(patch.paste);
  for (std::string line; std::getline(paste, line);)
    lines.push_back("      " + palette.paint(Ink::green, printable(line)) + "\n");
  return lines;
}

}  // namespace

std::string patch_text(const Patch& patch, const std::string& shown_file, const Palette& palette) {
  std::vector<std::string> lines;
  if (patch.is_of_program) lines = program_lines(patch, shown_file, palette);
  if (!patch.is_of_program && !patch.paste.empty()) lines = config_lines(patch, palette);
  if (lines.size() > most_patch_lines + 1) {
    const std::size_t hidden_count = lines.size() - most_patch_lines;
    lines.resize(most_patch_lines);
    lines.push_back(fmt::format("  and {} more lines, which --diff prints\n", hidden_count));
  }
  return joined(lines, "") + given_up_text(patch);
}

std::string by_hand_text(const std::string& reason) {
  return reason.empty() ? "" : wrapped("  ", "make this change by hand, since " + reason, 4);
}

std::string fixes_text(const FixedJob& fixed, bool is_written, const Palette& palette) {
  std::string text;
  for (const Finding& finding : fixed.fixed) {
    const std::string label = fmt::format("{}[{}]", is_written ? "fixed" : "would fix", name(finding.code));
    text += wrapped(palette.paint(Ink::green, label) + ": ", finding.offers.front(), 2) +
            (is_written && !fixed.patch.is_of_program ? patch_text(*finding.patch, "", palette)
                                                      : given_up_text(*finding.patch));
  }
  if (!is_written) return text.empty() ? "There is no change to make in the files.\n" : text;
  return text +
         patch_text({.files = fixed.patch.files, .is_of_program = fixed.patch.is_of_program}, "", palette);
}

std::string left_after_fixes_text(const Check& check) {
  std::string text;
  for (const Finding& finding : check.findings) {
    if (!finding.caused_by)
      text += wrapped(fmt::format("not fixed[{}]: ", name(finding.code)), finding.help, 2) +
              by_hand_text(finding.why_no_patch);
  }
  return check.result.unknown ? text + wrapped("cannot tell: ", describe_unknown(check), 2) : text;
}

std::string written_text(const Patch& patch) {
  const std::vector<std::string> names = changed_names(patch);
  return wrapped("", names.empty() ? "No file was changed." : "Changed " + joined(names, " and ") + ".", 2);
}

Node edit_tree(const Patch& patch, const Findings& fixed, bool is_written) {
  Node tree = Node::map();
  tree.set("written", Node::boolean(is_written && !patch.changed_files().empty()));
  tree.set("files", list_of(changed_names(patch), Node::string));
  if (!is_written) tree.set("diff", Node::string(patch.diff()));
  tree.set("gives_up", list_of(patch.given_up, Node::string));
  tree.set("fixed", list_of(fixed, [](const Finding& finding) {
             Node node = Node::map();
             node.set("code", Node::string(name(finding.code)));
             node.set("help", Node::string(finding.help));
             return node;
           }));
  return tree;
}

}  // namespace profsim
