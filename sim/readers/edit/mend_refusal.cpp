// ConfigEditor's changes to what a trainer refuses.
#include <fmt/format.h>

#include <cmath>

#include "document/values.hpp"
#include "readers/edit/config_editor.hpp"

namespace profsim {
namespace {

/// Such as 1000 for "1e3".
Node whole_number_in(const std::string& text) {
  const std::optional<Number> number = parse_number(Node::plain(text));
  if (!number || as_double(*number) != std::floor(as_double(*number)))
    throw CannotEdit("only you know which number was meant");
  return Node::number(static_cast<std::int64_t>(as_double(*number)));
}

}  // namespace

std::string ConfigEditor::refused_name() const {
  if (const std::optional<std::string> flag = flag_of("refused")) return split_key(*flag).back();
  return origin_of("refused").value_or(Entry{}).name();
}

void ConfigEditor::mend_refusal() {
  if (mend_.kind == Mend::Kind::none)
    throw CannotEdit("a fix changes only the profiler's settings, where it is plain what was meant");
  if (const std::optional<std::string> flag = flag_of("refused")) return mend_flag(*flag);
  const std::optional<Entry> entry = origin_of("refused");
  const std::optional<Node> value = entry && !entry->path.empty() ? value_at(*entry) : std::nullopt;
  if (!value) throw CannotEdit("what is refused is not one entry of a file");
  mend_entry(*entry, *value);
}

void ConfigEditor::mend_flag(const std::string& flag) {
  const std::string value = launch_.value_of(flag).value().text;
  const std::string name = refused_name();
  switch (mend_.kind) {
    case Mend::Kind::rename:
      advise(fmt::format("write '{}' for {}", mend_.word, in_quotes(name)));
      return launch_.rename(flag, flag.substr(0, flag.size() - name.size()) + mend_.word);
    case Mend::Kind::replace_value:
      advise(fmt::format("write '{}' for {}", mend_.word, in_quotes(value)));
      return launch_.set(flag, mend_.word);
    case Mend::Kind::whole_number:
      advise("write it as " + whole_number_in(value).text);
      return launch_.set(flag, whole_number_in(value).text);
    case Mend::Kind::bare_switch:
      advise("leave out its value");
      launch_.remove(flag);
      return launch_.set(flag, std::nullopt);
    default:
      advise("remove " + in_quotes(flag));
      give_up(flag, Node::plain(value));
      return launch_.remove(flag);
  }
}

void ConfigEditor::mend_entry(const Entry& entry, const Node& value) {
  if (mend_.kind == Mend::Kind::rename && !value_at(entry.outer().inner({mend_.word}))) {
    advise(fmt::format("write '{}' for {}", mend_.word, in_quotes(entry.name())));
    rename(entry, mend_.word);
  } else if (mend_.kind == Mend::Kind::replace_value) {
    advise(fmt::format("write '{}' for {}", mend_.word, in_quotes(value.text)));
    set(entry, Node::string(mend_.word));
  } else if (mend_.kind == Mend::Kind::whole_number) {
    advise("write it as " + whole_number_in(value.text).text);
    set(entry, whole_number_in(value.text));
  } else {
    advise("remove " + in_quotes(entry.name()));
    give_up(entry.name(), value);
    erase(entry);
  }
}

}  // namespace profsim
