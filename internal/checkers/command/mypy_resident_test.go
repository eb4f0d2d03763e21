package command

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// mypyEdits has, for each kind of edit, a module with {old|new} text, and a user of it. Each edit changes the errors.
var mypyEdits = map[string][2]string{
	"enum":         {"class C(Enum):\n  R = 1\n{|  G = 2\n}", "def f(c: C) -> int:\n  match c:\n    case C.R: return 1"},
	"enum_if":      {"class C(Enum):\n  R = 1\n{|  G = 2\n}def get() -> C: return C.R", "def f() -> None:\n  c = get()\n  if c is not C.R: assert_never(c)"},
	"frozen":       {"@dataclass{|(frozen=True)}\nclass D:\n  a: int\ndef get() -> D: return D(1)", "def f() -> None: get().a = 2"},
	"frozen_inner": {"class O:\n  @dataclass{|(frozen=True)}\n  class D:\n    a: int", "def f(d: O.D) -> None: d.a = 2"},
	"frozen_base":  {"@dataclass{|(frozen=True)}\nclass D:\n  a: int", "@dataclass\nclass E(D):\n  b: int"},
	"order":        {"@dataclass{(order=True)|}\nclass D:\n  a: int", "def f(d: list[D]) -> None: sorted(d)"},
	"field":        {"@dataclass\nclass D:\n  a: int{| = 1}", "@dataclass\nclass E(D):\n  b: int"},
	"final_class":  {"{|@final\n}class A: ...", "class B(A): ..."},
	"final_method": {"class A:\n{|  @final\n}  def m(self) -> None: ...", "class B(A):\n  def m(self) -> None: ..."},
	"final_var":    {"n: {int|Final[int]} = 1", "def f() -> None: lib.n = 2"},
	"classvar":     {"class A:\n  n: {int|ClassVar[int]} = 1", "def f(a: A) -> None: a.n = 2"},
	"slots":        {"class A:\n  __slots__ = ('a', {'b'|'c'})", "class B(A):\n  __slots__ = ()\n  def m(self) -> None: self.b = 1"},
	"abstract":     {"class A(ABC):\n{|  @abstractmethod\n}  def m(self) -> None: return", "class B(A): ...\ndef f() -> None: B()"},
	"protocol":     {"class P(Protocol):\n  a: int\n{|  def m(self) -> None: ...}", "class I:\n  a = 1\ndef f() -> P: return I()"},
	"conformer":    {"class I:\n  def {m|n}(self) -> None: ...", "class P(Protocol):\n  def m(self) -> None: ...\ndef f() -> P: return I()"},
	"runtime":      {"{@runtime_checkable\n|}class P(Protocol):\n  a: int", "def f(o: object) -> bool: return isinstance(o, P)"},
	"property":     {"class A:\n  @property\n  def n(self) -> int: return 1\n{  @n.setter\n  def n(self, v: int) -> None: ...|}", "def f(a: A) -> None: a.n = 2"},
	"overload":     {"@overload\ndef g(x: int) -> int: ...\n@overload\ndef g(x: {str|bytes}) -> str: ...\ndef g(x: Any) -> Any: ...", "def f() -> None: g('')"},
	"guard":        {"def g(x: object) -> {TypeGuard[int]|bool}: return True", "def f(x: object) -> int: return x if g(x) else 0"},
	"guard_method": {"class A:\n  def g(self, x: object) -> {TypeGuard[int]|bool}: return True", "def f(x: object) -> int: return x if A().g(x) else 0"},
	"alias":        {"L = Literal['a'{|, 'b'}]", "def f(c: L) -> int:\n  match c:\n    case 'a': return 1"},
	"newtype":      {"N = {int|NewType('N', int)}", "def f() -> N: return 1"},
	"bound":        {"T = TypeVar('T', bound={int|str})\nclass G(Generic[T]): ...", "def f(g: G[int]) -> None: ..."},
	"variance":     {"T = TypeVar('T'{, covariant=True|})\nclass G(Generic[T]): ...", "def f(g: G[int]) -> G[object]: return g"},
	"constant":     {"MODE: Final = {'r'|'rb'}", "def f() -> str: return open('a', MODE).read()"},
	"all":          {"__all__ = ['a'{, 'b'|}]\na = 1\ndef b() -> None: ...", "def f() -> None: b()"},
	"export":       {"from os import sep{ as sep|}", "def f() -> str: return lib.sep"},
	"deprecated":   {"from typing_extensions import deprecated\n{|@deprecated('no')\n}def g() -> None: ...", "def f() -> None: lib.g()"},
	"decorator":    {"from contextlib import contextmanager\n{|@contextmanager\n}def g() -> Iterator[int]: yield 1", "def f() -> int: return next(g())"},
	"static":       {"class A:\n{  @staticmethod\n|}  def m(x: object) -> None: ...", "def f(a: A) -> None: a.m(1)"},
	"base":         {"class A{(Exception)|}: ...", "class B(A): ...\ndef f() -> None: raise B()"},
	"metaclass":    {"class M(type):\n  n = 1\nclass A{(metaclass=M)|}: ...", "class B(A): ...\ndef f() -> int: return B.n"},
	"dunder":       {"class A:\n  n = 1\n{  def __eq__(self, o: object) -> bool: return True|}\nclass B(A): ...", "def f(b: B) -> bool: return b == 1"},
	"override":     {"class A:\n  def {m|n}(self) -> None: ...", "from typing_extensions import override as o\nclass B(A):\n  @o\n  def m(self) -> None: ..."},
	"total":        {"class T(TypedDict{, total=False|}):\n  a: int", "def f() -> T: return {}"},
	"tuple":        {"class N(NamedTuple):\n  a: int\n{|  b: int = 1}", "def f(n: N) -> None: (a,) = n"},
	"attribute":    {"class A:\n  def __init__(self) -> None: self.a = {1|''}", "def f() -> int: return A().a"},
	"async":        {"{|async }def g() -> None: ...", "def f() -> None: g()"},
	"noreturn":     {"def g() -> {NoReturn|None}: raise SystemExit", "def f() -> int: g()"},
	"signature":    {"def g(x: {int|str}) -> None: ...", "def f() -> None: g(1)"},
	"ignore":       {"def g() -> int: return ''{  # type: ignore|}", ""},
	"ignore_own":   {"def g() -> {int|str}: return ''  # type: ignore", ""},
	"ignore_user":  {"def g(x: {str|int}) -> None: ...", "def f() -> None: g(1)  # type: ignore"},
	"cycle":        {"import cycle_use\nn = {1|''}\ndef g() -> object: return cycle_use.k  # type: ignore", "k = lib.n\ndef f() -> int: return k"},
	"too_early":    {"{|print(x)\n}x: int = 1", ""},
	"inline":       {"{# mypy: allow-untyped-defs\n|}def g(): ...", ""},
}

func TestResidentMypyAgreesWithAnOrdinaryRun(t *testing.T) {
	const header = "from abc import *\nfrom dataclasses import dataclass\nfrom enum import Enum\nfrom typing import *\n"
	before := files{"mypy.ini": "[mypy]\nstrict = true\nenable_error_code = deprecated\n", "other.py": "def f() -> int: return 0\n"}
	after := files{}
	for kind, texts := range mypyEdits {
		head, rest, _ := strings.Cut(texts[0], "{")
		old, rest, _ := strings.Cut(rest, "|")
		now, tail, _ := strings.Cut(rest, "}")
		before[kind+"_lib.py"], after[kind+"_lib.py"] = header+head+old+tail, header+head+now+tail
		before[kind+"_use.py"] = fmt.Sprintf("%simport %s_lib as lib\nfrom %[2]s_lib import *\n%s", header, kind, texts[1])
	}
	p := withTool(t, "mypy", before)
	edited := maps.Clone(before)
	maps.Copy(edited, after)
	// The kinds share no module, so two ordinary runs give the errors for any mixture.
	clean, broken := coldMypy(t, before), coldMypy(t, edited)
	awaitResident(t, p, ".", "other.py")
	want, steps := maps.Clone(clean), 0
	agree := func(step string) {
		steps++
		p.write("other.py", fmt.Sprintf("def f() -> int: return %d\n", steps))
		p.accept()
		p.launching(0, func() {
			result, err := p.checker.Check(t.Context(), lint.Request{Tree: p.at, Changed: []string{"other.py"}})
			if diff := cmp.Diff(want, errorsByFile(result.Diagnostics)); diff != "" || err != nil {
				t.Errorf("%s: %v -ordinary +resident:\n%s", step, err, diff)
			}
		})
	}
	for _, kind := range slices.Sorted(maps.Keys(mypyEdits)) {
		lib, use := kind+"_lib.py", kind+"_use.py"
		if slices.Equal(slices.Concat(clean[lib], clean[use]), slices.Concat(broken[lib], broken[use])) {
			t.Errorf("%s changes no error", kind)
		}
		want = maps.Clone(clean)
		delete(want, lib)
		delete(want, use)
		for _, name := range []string{lib, use} {
			if broken[name] != nil {
				want[name] = broken[name]
			}
		}
		p.write(lib, after[lib])
		agree(kind)
		agree(kind + ", a step later")
		want = clean
		p.write(lib, before[lib])
		agree(kind + ", taken back")
	}
	// A new file leads to a full check.
	want = broken
	testenv.Write(t, p.root, after)
	p.write("new.py", "")
	agree("all at once")
	p.write("enum_lib.pyi", before["enum_lib.py"])
	want = maps.Clone(broken)
	delete(want, "enum_use.py")
	agree("behind a stub")
	if err := os.Remove(filepath.Join(p.root, "enum_lib.pyi")); err != nil {
		t.Fatal(err)
	}
	want = broken
	agree("without the stub")
	testenv.Write(t, p.root, before)
	p.write("new.py", "def (")
	p.accept()
	_, _ = p.checker.Check(t.Context(), lint.Request{Tree: p.at, Changed: []string{"new.py"}})
	p.write("new.py", "")
	want = clean
	agree("all taken back behind a syntax error")
}

func coldMypy(t *testing.T, content files) map[string][]string {
	cmd := exec.CommandContext(t.Context(), "mypy", ".")
	cmd.Dir = testenv.Project(t, content)
	out, _ := cmd.Output()
	return mypyErrorsByFile(t, output{stdout: out, status: cmd.ProcessState.ExitCode()})
}

func mypyErrorsByFile(t *testing.T, out output) map[string][]string {
	r, err := parseMypy(out)
	if err != nil || r.rest != nil {
		t.Fatalf("%v: %s", err, out.stdout)
	}
	var list []lint.Diagnostic
	for _, f := range r.findings {
		list = append(list, f.Diagnostic)
	}
	return errorsByFile(list)
}

func errorsByFile(list []lint.Diagnostic) map[string][]string {
	all := map[string][]string{}
	lint.Sort(list)
	for _, d := range list {
		all[d.Path] = append(all[d.Path], fmt.Sprint(d.Line, " ", d.Message))
	}
	return all
}

func TestResidentMypyIsNotAwaitedForLong(t *testing.T) {
	p := withTool(t, "mypy", files{
		"mypy.ini": "[mypy]\nplugins = plugin.py\n", "a.py": "def f() -> None: ...\n",
		"plugin.py": `import threading
from mypy.plugin import Plugin
class Stuck(Plugin):
    def get_function_hook(self, name):
        if name == "a.f" and self.options.fine_grained_incremental:
            threading.Event().wait()
def plugin(version):
    return Stuck
`,
	})
	awaitResident(t, p, ".", "a.py")
	p.edit("a.py", "...\n", "...\nf(1)\n", "new type a.py:2:1 call-arg")
}

func TestResidentMypyOutlivesItsSources(t *testing.T) {
	p := withTool(t, "mypy", files{"mypy.ini": "[mypy]\nfiles = app\n", "app/a.py": "n: int = 1\n", "b.py": ""})
	awaitResident(t, p, ".", "app/a.py")
	if err := os.RemoveAll(filepath.Join(p.root, "app")); err != nil {
		t.Fatal(err)
	}
	p.accept()
	p.launching(1, func() { _, _ = p.checker.Check(t.Context(), lint.Request{Tree: p.at, Changed: []string{"b.py"}}) })
	p.write("app/a.py", "n: int = 2\n")
	p.accept()
	p.launching(0, func() { p.edit("app/a.py", "2", "''", "new type app/a.py:1:10 assignment") })
}

func TestClosingReleasesTheResidentMypy(t *testing.T) {
	p := withTool(t, "mypy", files{"mypy.ini": "[mypy]\n", "a.py": ""})
	awaitResident(t, p, ".", "a.py")
	if err := p.checker.(*checker).Close(); err != nil || p.releases.Load() != p.launches.Load() {
		t.Errorf("%d of %d programs were released (%v)", p.releases.Load(), p.launches.Load(), err)
	}
}
