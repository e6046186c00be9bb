// From words as they are written to the fields that a command gets.

#include <algorithm>

#include "readers/shell/arithmetic.hpp"
#include "readers/shell/interpreter.hpp"

namespace profsim::shell {
namespace {

Text unquoted(Text text) {
  for (Letter& letter : text) letter.quoted = false;
  return text;
}

/// The inside of `$'...'`.
Text with_escapes(const Text& inside) {
  constexpr std::string_view written = "nt\\'\"";
  constexpr std::string_view meant = "\n\t\\'\"";
  Text text;
  for (std::size_t index = 0; index < inside.size(); ++index) {
    Letter& letter = text.emplace_back(inside[index]);
    if (!letter.is('\\') || index + 1 == inside.size()) continue;
    const std::size_t escape = written.find(inside[++index].value);
    letter.unresolved = escape == std::string_view::npos;
    if (!letter.unresolved) letter.value = meant[escape];
  }
  return text;
}

/// Adds an unquoted expansion's letters, beginning a new field at each separator.
void append_split(const Text& value, const std::optional<std::string>& separators, Fields& fields) {
  for (Letter letter : value) {
    const std::string_view splits_at = separators ? std::string_view(*separators) : " \t\n";
    letter.conditional |= !separators;
    if (letter.quoted || letter.unresolved || letter.value == Letter::nothing ||
        splits_at.find(letter.value) == std::string_view::npos) {
      fields.back().push_back(letter);
    } else if (!fields.back().empty()) {
      fields.emplace_back();
    }
  }
}

/// Whether bash makes several words of it, as of `a{1,2}` and `{1..3}`.
bool has_braces(const Text& word, const Sources& sources) {
  std::string bare;
  for (std::size_t index = 0, end = 0; index < word.size(); index = end) {
    end = end_of_piece(word, index, sources);
    bare += end == index + 1 && !word[index].unresolved ? word[index].value : 'x';
  }
  const std::size_t open = bare.find('{');
  return open != std::string::npos &&
         bare.find('}', std::min(bare.find(',', open), bare.find("..", open))) != std::string::npos;
}

}  // namespace

Fields Interpreter::expand_words(const std::vector<Text>& words, std::size_t first, bool keeps_braces) {
  Fields fields;
  for (std::size_t index = first; index < words.size(); ++index) {
    const Text& word = words[index];
    const bool is_several =
        !keeps_braces && std::ranges::count(word, '{', &Letter::value) > 0 && has_braces(word, sources_);
    fields.emplace_back();
    expand_into(is_several ? marked(word, &Letter::conditional) : word, false, true, fields);
  }
  // An empty field stays if it was quoted, or may not be empty.
  std::erase_if(fields, [](const Text& field) {
    return known(field) == "" && std::ranges::none_of(field, &Letter::quoted);
  });
  return fields;
}

Text Interpreter::expand(const Text& word, bool in_quotes) {
  Fields fields(1);
  expand_into(word, in_quotes, false, fields);
  return joined(fields, ' ');
}

void Interpreter::expand_into(const Text& word, bool in_quotes, bool splits, Fields& fields) {
  spend(word.size());
  for (std::size_t index = 0, end = 0; index < word.size(); index = end) {
    const Letter& first = word[index];
    const bool is_special =
        !first.unresolved &&
        std::string_view(in_quotes ? "$`\\" : "$`\\'\"").find(first.value) != std::string_view::npos;
    end = is_special ? end_of_piece(word, index, sources_, in_quotes) : index + 1;
    const Text piece = part(word, index, end);
    if (piece.size() == 1) {
      const bool is_translated = first.is('$') && !in_quotes && end < word.size() && word[end].is('"');
      if (!is_translated) fields.back().emplace_back(first).quoted = in_quotes;
    } else if (first.is('\\')) {
      if (piece[1].is('\n')) continue;
      const bool escapes =
          !in_quotes || std::string_view("$`\"\\").find(piece[1].value) != std::string_view::npos;
      append(fields.back(), marked(part(piece, escapes ? 1 : 0), &Letter::quoted));
    } else if (first.is('\'')) {
      append(fields.back(), marked(part(piece, 1, piece.size() - 1), &Letter::quoted));
    } else if (first.is('"')) {
      const Text inside = part(piece, 1, piece.size() - 1);
      // An empty array gives no field, even in quotes.
      if (plain(inside).find('@') == std::string::npos)
        fields.back().push_back(
            {.quoted = true, .source_index = first.source_index, .line = first.line, .column = first.column});
      expand_into(inside, true, splits, fields);
    } else {
      const Fields values = expand_dollar(piece, in_quotes);
      const Variable* separators = state_.find("IFS");
      const bool is_usual = separators == nullptr || (separators->elements.empty() && !separators->is_ragged);
      for (const Text& value : values) {
        spend(value.size());
        if (&value != values.data()) fields.emplace_back();
        if (in_quotes || !splits) {
          append(fields.back(), in_quotes ? marked(value, &Letter::quoted) : value);
        } else {
          append_split(value, is_usual ? " \t\n" : known(joined(separators->elements, ' ')), fields);
        }
      }
    }
  }
}

Fields Interpreter::expand_dollar(const Text& piece, bool in_quotes) {
  const Text written = marked(piece, &Letter::unresolved);
  const std::size_t last = piece.size() - 1;
  if (piece[0].is('`')) {
    const bool has_escapes = plain(piece).find('\\') != std::string::npos;
    return {has_escapes ? written : substitute(part(piece, 1, last), written)};
  }
  if (piece[1].is('\'')) return {marked(with_escapes(part(piece, 2, last)), &Letter::quoted)};
  const bool is_old_arithmetic = piece[1].is('[');
  if (piece[1].is('{')) return expand_parameter(part(piece, 2, last), written, in_quotes);
  if (!is_old_arithmetic && !piece[1].is('(')) return expand_parameter(part(piece, 1), written, in_quotes);
  if (!is_old_arithmetic && (!piece[2].is('(') || !piece[last - 1].is(')')))
    return {substitute(part(piece, 2, last), written)};
  const Computed computed =
      evaluate(expand(is_old_arithmetic ? part(piece, 2, last) : part(piece, 3, last - 1)), state_);
  Letter place = piece[0];
  place.assumed = computed.is_assumed;
  return {computed.value ? text_like(std::to_string(*computed.value), place) : written};
}

Text Interpreter::expand_here_document(const Redirection& redirection) {
  if (plain(redirection.word).find_first_of("'\"\\") != std::string::npos) return *redirection.body;
  // What it assigns lasts only if the command runs in this shell.
  Text text;
  run_either(
      Truth::unknown, [&] { text = expand(*redirection.body, true); }, [] {});
  return text;
}

Text Interpreter::substitute(const Text& commands, const Text& written) {
  // `$(<file)` is the file's text.
  if (const std::string text = plain(commands);
      text.substr(std::min(text.find_first_not_of(" \t\n"), text.size())).starts_with('<'))
    return written;
  const auto outer_output = state_.variables.extract(output_name);
  state_.put(output_name, Variable::holding({{}}));
  run_in_subshell([&] {
    if (const std::optional<Statement> body = parse_later_code(commands)) return run_condition(*body);
    write_output(written);
  });
  Text output = joined(state_.copy_of(output_name).elements, ' ');
  state_.variables.erase(output_name);
  if (!outer_output.empty()) state_.variables[output_name] = outer_output.mapped();
  while (!output.empty() && output.back().value == '\n') output.pop_back();
  if (std::ranges::none_of(output, &Letter::unresolved)) return unquoted(std::move(output));
  // What it is known to print may hold flags, which a reader has to see.
  std::erase_if(output, [](const Letter& letter) { return letter.unresolved; });
  if (plain(output).find("--") == std::string::npos) return written;
  return joined({written, marked(unquoted(output), &Letter::conditional)}, ' ');
}

}  // namespace profsim::shell
