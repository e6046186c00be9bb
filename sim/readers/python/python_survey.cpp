#include "readers/python/python_survey.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "document/values.hpp"
#include "readers/python/conversation.hpp"
#include "readers/python/interpreter.hpp"

namespace profsim {
namespace {

bool is_in_python_name(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter > 0x7F;
}

/// The statement around the word "import" at `at`, or more. A notebook may be all one line.
std::string_view import_statement(std::string_view text, std::size_t at) {
  constexpr std::size_t longest_module = 200;
  constexpr std::size_t longest_names = 20'000;
  const std::size_t earliest = at - std::min(at, longest_module);
  const std::size_t start = earliest + (text.substr(earliest, at - earliest).rfind('\n') + 1);
  text = text.substr(start, longest_names);
  std::size_t end = text.find('\n');
  while (end != std::string_view::npos && text[end - 1] == '\\') end = text.find('\n', end + 1);
  if (text.substr(0, end).find('(') != std::string_view::npos) end = std::max(end, text.find(')'));
  return text.substr(0, end);
}

std::vector<std::size_t> words_of_imports(std::string_view text) {
  std::vector<std::size_t> hashes;
  for (std::size_t at = 0; (at = text.find("import ", at)) != std::string_view::npos;) {
    const std::string_view statement = import_statement(text, at);
    for (auto word = statement.begin(); word != statement.end();) {
      const auto end = std::find_if_not(word, statement.end(), is_in_python_name);
      hashes.push_back(word_hash({word, end}));
      word = std::find_if(end, statement.end(), is_in_python_name);
    }
    at = static_cast<std::size_t>(statement.data() - text.data()) + statement.size();
  }
  std::ranges::sort(hashes);
  return {hashes.begin(), std::unique(hashes.begin(), hashes.end())};
}

bool may_make_profiler(std::string_view text) {
  const auto holds = [text](std::string_view word) { return text.find(word) != std::string_view::npos; };
  return holds("rofile") &&
         (holds("rofiler") || holds("ProfileKwargs") || holds(".profile(") || holds("profsim"));
}

}  // namespace

PythonDigest::PythonDigest(std::string file, std::string_view text)
    : path(std::move(file)), may_profile(may_make_profiler(text)), import_words(words_of_imports(text)) {}

std::vector<SitePlace> sites_in(const Node& answer) {
  std::vector<SitePlace> places;
  const Node* sites = answer.find("sites");
  for (const Node& site : sites != nullptr ? sites->items : std::vector<Node>()) {
    SitePlace& place = places.emplace_back(SitePlace{position_from(required(site, "at"))});
    for (const Node& user : required(site, "users").items) place.users.push_back(user.text);
  }
  return places;
}

PythonSurvey survey_python(const std::vector<PythonDigest>& files) {
  PythonSurvey survey;
  for (const PythonDigest& file : files) {
    if (file.may_profile) survey.jobs.push_back(file.path);
  }
  if (survey.jobs.empty()) return survey;
  const auto importers_of = [&files](const Node& word) {
    const std::size_t hash = word_hash(required(word, "importers").text);
    Node paths = Node::list();
    for (const PythonDigest& file : files) {
      if (std::ranges::binary_search(file.import_words, hash)) paths.push_back(Node::string(file.path));
    }
    return paths;
  };
  Node request = Node::map();
  request.set("survey", list_of(survey.jobs, Node::string));
  Node answer;
  try {
    answer = converse(default_interpreter(), request, importers_of, TimeLimit::restarts);
  } catch (const InterpreterError& error) {
    for (std::string& file : std::exchange(survey.jobs, {}))
      survey.unread.emplace_back(Position::in(std::move(file)), error.what());
    return survey;
  }
  survey.jobs.clear();
  survey.sites = sites_in(answer);
  for (const Node& job : required(answer, "jobs").items) survey.jobs.push_back(job.text);
  for (const Node& row : required(answer, "helpers").items)
    survey.helpers.push_back({row.items.at(0).text, row.items.at(1).text});
  for (const Node& file : required(answer, "unread").items)
    survey.unread.emplace_back(position_from(required(file, "at")), required(file, "cause").text);
  return survey;
}

}  // namespace profsim
