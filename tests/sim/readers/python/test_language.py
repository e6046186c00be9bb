"""Each program must be read as making the very calls that it makes when Python runs it."""

import sys

import pytest
from reading import predicted_calls, real_calls

# Each sets `n`, the length of a profiled loop.
LENGTHS = {
    "arithmetic": "n = (7 // 2 + 2**3) % 7 + round(2.5) - -1",
    "closure": (
        "def make():\n c = 0\n def bump():\n  nonlocal c; c += 2; return c\n return bump\nb = make(); "
        "b(); n = b()"
    ),
    "global": "n = 1\ndef grow():\n global n; n += 4\ngrow()",
    "shared default": "def f(seen=[]):\n seen.append(1); return len(seen)\nf(); f(); n = f()",
    "late binding": "fs = [lambda: i for i in range(5)]; n = fs[0]()",
    "alias": "a = {'n': 2}; b = a; b['n'] = 6; n = a['n']",
    "in-place list": "a = [1]; b = a; b += [2, 3]; n = len(a)",
    "vars": "import types; s = types.SimpleNamespace(n=1); vars(s)['n'] = 5; n = s.n",
    "diamond": (
        "class A:\n def n(self): return 1\nclass B(A):\n def n(self): return super().n() * 2\n"
        "class C(A):\n def n(self): return super().n() + 2\nclass D(B, C): pass\nn = D().n()"
    ),
    "property": (
        "class A:\n @property\n def n(self): return self.m + 1\n @n.setter\n def n(self, v): self.m = v * 2\n"
        "a = A(); a.n = 2; n = a.n"
    ),
    "dataclass": (
        "from dataclasses import *\n@dataclass\nclass C:\n a: int = 1\n"
        " b: list = field(default_factory=list)\n"
        " def __post_init__(self): self.a += 1\nn = asdict(replace(C(), a=4))['a']"
    ),
    "enum": (
        "import enum\nclass E(enum.IntEnum):\n A = enum.auto(); B = enum.auto()\nn = E.B + E['A'] + len(E)"
    ),
    "named tuple": (
        "import collections; a, n = collections.namedtuple('P', 'a n', defaults=[3])(1)._replace(a=2)"
    ),
    "class hooks with decorators": (
        "class A:\n @classmethod\n def __init_subclass__(cls): cls.n = 2\n"
        " @staticmethod\n def __new__(cls): return super().__new__(cls)\n"
        " def __class_getitem__(cls, k): return k + 1\nclass B(A): pass\nn = B().n + B[2]"
    ),
    "issubclass": ("class A: pass\nclass B(A): pass\nn = 2 + issubclass(A, B) + 2 * issubclass(B, (int, A))"),
    "enum's own names": "import enum\nclass E(enum.Enum):\n AB = 3\nn = E.AB._value_ + len(E.AB._name_)",
    "for else": "n = 2\nfor i in range(3):\n if i == 5: break\nelse: n = 4",
    "finally wins": "def f():\n try: return 1\n finally: return 3\nn = f()",
    "except order": "try: {}['k']\nexcept ValueError: n = 1\nexcept LookupError: n = 4\nelse: n = 2",
    "cache": (
        "import functools; c = []\n@functools.cache\ndef f(k):\n c.append(k)\nf(1); f(1); f(2); n = len(c)"
    ),
    "text": "n = int('%d' % 1 + f'{2:02d}'[1:]) - len('a,b'.split(','))",
    "comprehension": (
        "n = sum(a * b for a in range(3) for b in range(3) if a != b) + len({i % 2 for i in range(9)})"
    ),
    "sorting": "n = sorted([(2, 'a'), (5, 'b')], key=lambda p: -p[0])[0][0] + max([], default=1)",
    "star": (
        "def f(a, *rest, k=1, **more): return a + len(rest) + k + len(more)\n"
        "n = f(*[1, 2], **{'k': 2, 'z': 0})"
    ),
    "short circuit": "n = (0 or 3) + (None and 9 or 1) + any(v > 1 for v in (1, 2)) + all([])",
    "yield from": "def a():\n yield 1\n yield 2\ndef b():\n yield from a()\n yield 3\nn = len(list(b()))",
    "defaultdict": (
        "import collections; d = collections.defaultdict(int); d['a'] += 3; d['b'] += 1; n = sum(d.values())"
    ),
    "long count": "n = 0\nfor i in range(5000):\n if i % 1000 == 7: n += 1",
    "long decay": "rate = 1.0\nfor i in range(300): rate *= 0.99\nn = int(rate * 100)",
    "dict of None": "n = len(dict(a=None, b=2))",
    "str enum": "from enum import Enum\nclass S(str, Enum): pass\nclass E(S): A = 'a'\nn = E('a') == 'a'",
    "send": "def g():\n a = yield 1\n yield a + 1\ns = g(); next(s); n = s.send(4)",
    "eval": "n = eval('2 + 3')",
}

PROGRAMS = {
    "iterator is shared": """
        source = iter(range(10))
        with profile(PLAN) as p:
            for _ in zip(range(3), source):
                model(x); p.step()
            for _ in source:
                model(x)
    """,
    "zip draws once more": """
        source = iter(range(10))
        with profile(PLAN) as p:
            list(zip(source, range(3)))
            for _ in source:
                model(x); p.step()
    """,
    "generator owns the profiler": """
        def profiled(items):
            with profile(PLAN) as p:
                for item in items:
                    yield item
                    p.step()
        for i in profiled(range(9)):
            model(x)
            if i == 4:
                break
    """,
    "error passes through a context manager": """
        import contextlib
        @contextlib.contextmanager
        def traced():
            p = profile(PLAN); p.start()
            yield p
            p.stop()
        with contextlib.suppress(KeyError), traced() as p:
            for i in range(9):
                model(x); p.step()
                if i == 3:
                    raise KeyError
    """,
    "exit stack closes early": """
        import contextlib
        with contextlib.ExitStack() as stack:
            p = stack.enter_context(profile(PLAN))
            for i in range(6):
                model(x)
                stack.close() if i == 3 else i < 3 and p.step()
    """,
    "decorator": """
        import functools
        def stepping(function):
            @functools.wraps(function)
            def wrapper(*given):
                function(*given); p.step()
            return wrapper
        class Job:
            @stepping
            def run(self, data):
                model(data)
        with profile(PLAN) as p:
            for _ in range(4):
                Job().run(x)
    """,
    "own iterator": """
        class Down:
            n = 5
            def __iter__(self): return self
            def __next__(self):
                self.n -= 1
                if not self.n: raise StopIteration
        with profile(PLAN) as p:
            for _ in Down():
                model(x); getattr(p, "st" + "ep")()
    """,
    "refilled iterator": """
        source = iter(())
        with profile(PLAN) as p:
            while p.step_num < 40:
                try:
                    next(source)
                except StopIteration:
                    source = iter(range(3))
                    continue
                model(x); p.step()
    """,
    "itertools": """
        from itertools import *
        with profile(PLAN) as p:
            first = islice(cycle([1, 2, 3]), 2, 40, 3)
            for i in chain(first, repeat(2, 3), takewhile(lambda v: v < 4, count())):
                model(x)
                if i == 2: p.step()
    """,
    "a library drains a generator": """
        import statistics
        with profile(PLAN) as p:
            statistics.mean((model(x), p.step(), 1)[2] for _ in range(5))
    """,
    "a shuffled list keeps its length": """
        import random
        rows = list(range(7)); random.shuffle(rows)
        with profile(PLAN) as p:
            for _ in rows: model(x); p.step()
    """,
    "hooks are no batches": """
        with profile(PLAN) as p:
            for _ in range(4):
                model(x)
                for hook in [print, p.step]: hook()
    """,
    "a generator that never runs": """
        def advance():
            p.step(); yield
        with profile(PLAN) as p:
            for _ in range(4):
                model(x); advance()
    """,
    "a branch on something unknown touches nothing": """
        import random
        with profile(PLAN) as p:
            for i in range(6):
                model(x)
                if random.random() < 0.5:
                    best = i; p.step()
                else:
                    p.step()
                while random.random() < 0.5:
                    i += 1
    """,
}


@pytest.mark.parametrize("setup", LENGTHS.values(), ids=LENGTHS)
def test_a_length_is_computed_as_python_computes_it(setup):
    program = setup + "\nwith profile(PLAN) as p:\n for _ in range(n): model(x); p.step()"
    assert predicted_calls(program) == real_calls(program)


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_calls_are_those_that_python_makes(program):
    assert predicted_calls(program) == real_calls(program)


@pytest.mark.skipif(sys.version_info < (3, 10), reason="match needs Python 3.10")
def test_match():
    program = """
        with profile(PLAN) as p:
            for item in [1, (2, 3, 4), {"k": 5}, "s", None]:
                model(x)
                match item:
                    case int(v) if v > 1: p.stop()
                    case (_, *rest) if len(rest) == 2: p.step()
                    case {"k": 5} | None: p.step()
    """
    assert predicted_calls(program) == real_calls(program)


@pytest.mark.parametrize(
    "setup",
    [
        "import functools\nsize = functools.partial(min, 3)\nsize.__doc__ = size.__name__ = 'x'\nn = size(5)",
        "class A:\n label = __qualname__, __module__, __builtins__, __spec__\nn = 2",
        "class A:\n size = 1\nclass B(A): pass\nn = 2 * ('size' in A.__dict__) + ('size' in B.__dict__)",
    ],
)
def test_code_that_describes_itself(setup):
    program = f"\n{setup}\nwith profile(PLAN) as p:\n for i in range(n): model(x); p.step()"
    assert predicted_calls(program) == real_calls(program)


@pytest.mark.skipif(sys.version_info < (3, 10), reason="slots=True needs Python 3.10")
def test_a_base_class_that_checks_and_wires_its_subclasses():
    program = """
        from dataclasses import dataclass
        class Part:
            @dataclass(slots=True)
            class Config:
                length = 1
            def __init_subclass__(cls):
                if issubclass(cls.Config, Part.Config):
                    if "__slots__" not in cls.Config.__dict__: raise TypeError
                    cls.Config.length = 4
        class Layer(Part):
            @dataclass(slots=True)
            class Config(Part.Config): pass
        with profile(PLAN) as p:
            for i in range(Layer.Config.length): model(x); p.step()
    """
    assert predicted_calls(program) == real_calls(program)
