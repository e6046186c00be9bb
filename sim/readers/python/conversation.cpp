#include "readers/python/conversation.hpp"

#include <memory>
#include <mutex>

#include "document/emit.hpp"
#include "document/parse.hpp"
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

struct IdleReaders {
  std::mutex mutex;
  int sharer_count = 0;
  std::vector<std::unique_ptr<Interpreter>> readers;
} idle;

std::unique_ptr<Interpreter> take_reader(const std::string& program) {
  if (const std::lock_guard lock(idle.mutex);
      !idle.readers.empty() && idle.readers.back()->program() == program) {
    std::unique_ptr<Interpreter> reader = std::move(idle.readers.back());
    idle.readers.pop_back();
    return reader;
  }
  auto reader = std::make_unique<Interpreter>(program, loader);
  reader->send_line(to_json(sources_node()));
  return reader;
}

void keep_reader(std::unique_ptr<Interpreter> reader) {
  const std::lock_guard lock(idle.mutex);
  if (idle.sharer_count > 0) idle.readers.push_back(std::move(reader));
}

}  // namespace

SharedReaders::SharedReaders() {
  const std::lock_guard lock(idle.mutex);
  ++idle.sharer_count;
}

SharedReaders::~SharedReaders() {
  const std::lock_guard lock(idle.mutex);
  if (--idle.sharer_count == 0) idle.readers.clear();
}

Node converse(const std::string& program, const Node& request, const Answerer& answer, TimeLimit limit) {
  std::unique_ptr<Interpreter> reader = take_reader(program);
  Interpreter& python = *reader;
  python.restart_clock();
  python.send_line(to_json(request));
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
    if (question == nullptr) {
      if (!as_boolean(required(message, "is_full"))) keep_reader(std::move(reader));
      return message;
    }
    if (limit == TimeLimit::restarts) python.restart_clock();
    python.send_line(to_json(answer(*question)));
  }
}

Position position_from(const Node& place) {
  Position position = Position::in(place.items.at(0).text);
  position.line = static_cast<int>(as_integer(place.items.at(1), 0));
  position.column = static_cast<int>(as_integer(place.items.at(2), 0));
  return position;
}

}  // namespace profsim
