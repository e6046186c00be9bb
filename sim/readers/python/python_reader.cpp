#include "readers/python/python_reader.hpp"

#include <algorithm>

#include "document/emit.hpp"
#include "document/parse.hpp"
#include "document/places.hpp"
#include "document/values.hpp"
#include "readers/python/embedded_sources.hpp"
#include "readers/python/interpreter.hpp"

namespace profsim {
namespace {

// Imports the reader from its first line of input. Any Python can parse this, and so say that it is too old.
constexpr const char* loader = R"(
import json, marshal, os, sys
if sys.version_info < (3, 9):
    print(json.dumps({"too_old": sys.version.split()[0]}))
    sys.exit()
from importlib.machinery import ModuleSpec
from importlib.util import source_hash
sources = json.loads(sys.stdin.buffer.readline())
cache = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "profsim", "reader")
def compiled(file):
    # Compiling the reader takes longer than reading a script. The hash covers this Python's release too.
    path = os.path.join(cache, source_hash((file + sources[file]).encode()).hex())
    try:
        with open(path, "rb") as kept:
            return marshal.loads(kept.read())
    except (OSError, ValueError, EOFError):
        code = compile(sources[file], file, "exec", optimize=2)
    try:
        os.makedirs(cache, 0o700, exist_ok=True)
        with open("%s.%d" % (path, os.getpid()), "wb") as kept:
            marshal.dump(code, kept)
        os.replace(kept.name, path)
    except OSError:
        pass
    return code
class Embedded:
    def find_spec(self, name, path=None, target=None):
        stem = name.replace(".", "/")
        for file in (stem + ".py", stem + "/__init__.py"):
            if file in sources:
                return ModuleSpec(name, self, origin=file, is_package=file != stem + ".py")
    def create_module(self, spec):
        return None
    def exec_module(self, module):
        exec(compiled(module.__spec__.origin), vars(module))
if isinstance(sources, str):
    sys.path.insert(0, sources)
else:
    sys.meta_path.insert(0, Embedded())
from profsim_reader.main import main
main()
)";

Node sources_node() {
  // So that the reader can be worked on with no rebuild.
  if (const char* folder = std::getenv("PROFSIM_READER_PATH")) return Node::string(folder);
  Node sources = Node::map();
  for (const EmbeddedSource& source : reader_sources()) sources.set(source.path, Node::string(source.text));
  return sources;
}

Node request_node(const PythonRequest& request) {
  Node node = Node::map();
  node.set("path", Node::string(request.origin.file()));
  if (request.text) node.set("text", Node::string(*request.text));
  node.set("arguments", list_of(request.arguments, Node::string));
  Node& facts = node.set("facts", Node::map());
  for (const std::string_view setting : request.settings) {
    const std::size_t equals = setting.find('=');
    facts.set(trimmed(setting.substr(0, equals)), Node::string(setting.substr(equals + 1)));
  }
  return node;
}

/// `[file, line, column]`.
Position position_from(const Node& place) {
  Position position = Position::in(place.items.at(0).text);
  position.line = static_cast<int>(as_integer(place.items.at(1), 0));
  position.column = static_cast<int>(as_integer(place.items.at(2), 0));
  return position;
}

std::vector<std::string> texts_at(const Node& answer, std::string_view key) {
  std::vector<std::string> texts;
  if (const Node* list = answer.find(key)) {
    for (const Node& item : list->items) texts.push_back(item.text);
  }
  return texts;
}

Node converse(const std::string& program, const PythonRequest& request) {
  Interpreter python(program, loader);
  python.send_line(to_json(sources_node()));
  python.send_line(to_json(request_node(request)));
  while (true) {
    Node message;
    try {
      message = parse_json(python.receive_line(), {});
    } catch (const BadInput& error) {
      throw InterpreterError("the program's calls do not fit a scenario: " + error.cause);
    }
    if (const Node* version = message.find("too_old")) {
      throw InterpreterError("reading Python source takes Python 3.9 or later, and " + in_quotes(program) +
                             " is " + version->text +
                             ". Name another in PROFSIM_PYTHON; it does not need PyTorch");
    }
    const Node* question = message.find("ask");
    if (question == nullptr) return message;
    python.send_line(to_json(request.ask(*question)));
  }
}

Node unread_answer(const std::string& reason) {
  Node answer = parse_json(
      R"({"scenario": {"host": "script", "script": [{}], "profiler": {"unread": ["schedule", "handler"]}}})",
      {});
  Node& script = *answer.find("scenario")->find("script");
  script.items.front().set("unknown", Node::string(reason));
  script.push_back(Node::string("escape"));
  return answer;
}

}  // namespace

bool has_python_name(std::string_view path) {
  const std::string name = folded(path);
  return name.ends_with(".py") || name.ends_with(".pyw") || name.ends_with(".ipynb");
}

bool resembles_python(std::string_view path, std::string_view text) {
  const std::string name = folded(path);
  if (std::ranges::any_of(std::array{".yaml", ".yml", ".json", ".toml", ".sh", ".bash", ".sbatch", ".slurm"},
                          [&name](const char* ending) { return name.ends_with(ending); }))
    return false;
  if (text.starts_with("#!")) return text.substr(0, text.find('\n')).find("python") != std::string_view::npos;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.find("<<") != std::string_view::npos) return false;  // Python inside a shell script
    if (line.starts_with("import ") ||
        (line.starts_with("from ") && line.find(" import ") != std::string_view::npos))
      return true;
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return false;
}

PythonReading read_python(const PythonRequest& request) {
  PythonReading reading{.interpreter =
                            request.interpreter.empty() ? default_interpreter() : request.interpreter};
  Node answer;
  try {
    answer = converse(reading.interpreter, request);
  } catch (const InterpreterError& error) {
    answer = unread_answer(error.what());
  }
  if (const Node* error = answer.find("input_error")) {
    const Node* place = given(answer, "at");
    throw BadInput(place != nullptr ? position_from(*place) : request.origin, error->text);
  }
  reading.scenario = required(answer, "scenario");
  Places places;
  if (const Node* origins = answer.find("origins")) {
    for (const Node& place : origins->items) places[place.key] = position_from(place);
  }
  place_values(reading.scenario, places);
  reading.scenario.position = {request.origin.source, 1, 1};
  if (const Node* names = answer.find("names")) reading.names = *names;
  if (const Node* versions = answer.find("versions")) reading.versions = *versions;
  reading.notes = texts_at(answer, "notes");
  reading.used_keys = texts_at(answer, "used");
  return reading;
}

}  // namespace profsim
