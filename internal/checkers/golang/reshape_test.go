package golang

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// TestReshapingAgreesWithFreshEngine adds, deletes and rewires the packages of a small project, and
// switches between its versions, while other checks look at earlier ones.
func TestReshapingAgreesWithFreshEngine(t *testing.T) {
	t.Parallel()
	reshape(t, 1, 60)
}

func TestReshapingAgreesWithFreshEngineAtLength(t *testing.T) {
	testenv.Long(t)
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { reshape(t, 2+seed, 150) })
	}
}

func reshape(t *testing.T, seed uint64, steps int) {
	rng := rand.New(rand.NewPCG(seed, 0))
	s := newSession(t, testenv.Project(t, map[string]string{"go.mod": "module m\n\ngo 1.24\n"}))
	versions := []*workspace.Snapshot{s.at}
	for step := range steps {
		files, earlier := reshaping(rng), versions[rng.IntN(len(versions))]
		if rng.IntN(10) == 0 {
			clear(files)
			for _, path := range lint.Diff(s.at, earlier) {
				text, _ := earlier.Read(path)
				files[path] = string(text)
			}
		}
		s.write(files)
		var other sync.WaitGroup
		other.Go(func() { checkAll(t, s.engine, earlier) })
		s.step()
		other.Wait()
		versions = append(versions, s.at)

		fresh := checkAll(t, New(os.Environ()), s.at)
		if diff := cmp.Diff(fresh, checkAll(t, s.engine, s.at)); diff != "" {
			t.Fatalf("step %d, %q (-fresh +warm):\n%s", step, files, diff)
		}
		// A cycle is an error in each of its packages, but the steps tell only the import that closed it.
		if slices.ContainsFunc(fresh.Skipped, func(s lint.Skip) bool { return !s.LintOnly }) ||
			slices.ContainsFunc(fresh.Diagnostics, func(d lint.Diagnostic) bool { return strings.Contains(d.Message, "import cycle") }) {
			continue
		}
		var open []lint.Diagnostic
		for _, f := range s.open {
			open = append(open, f.Diagnostic)
		}
		if diff := cmp.Diff(typeFaults(fresh.Diagnostics), typeFaults(open)); diff != "" {
			t.Fatalf("step %d, %q (-fresh +open):\n%s", step, files, diff)
		}
	}
}

func checkAll(t *testing.T, e *Engine, tree *workspace.Snapshot) lint.Result {
	request := lint.Request{Tree: tree}
	for _, f := range tree.Files() {
		request.Targets = append(request.Targets, lint.Target{Path: f.Path, Lint: true})
	}
	result, err := e.Check(t.Context(), request)
	if err != nil {
		t.Error(err)
	}
	return result
}

func typeFaults(list []lint.Diagnostic) (places []string) {
	for _, d := range list {
		if d.Kind == lint.Type {
			places = append(places, fmt.Sprintf("%s:%d:%d %s", d.Path, d.Line, d.Col, d.Code))
		}
	}
	slices.Sort(places)
	return places
}

// reshaping gives the files that one step writes. Imports mostly lead to an earlier package.
func reshaping(rng *rand.Rand) map[string]string {
	pick := func(list ...string) string { return list[rng.IntN(len(list))] }
	names := []string{"a", "b", "c", "d", "e"}
	i := rng.IntN(len(names))
	name, dep := names[i], names[rng.IntN(max(i, 1))]
	if rng.IntN(15) == 0 {
		dep = pick(names...)
	}
	head, q := fmt.Sprintf("package %s\n\nimport \"m/%s\"\n\n", name, dep), dep+"."
	if dep == name {
		head, q = "package "+name+"\n\n", ""
	}
	file := func(base, text string) map[string]string {
		return map[string]string{name + "/" + base: strings.ReplaceAll(text, "@", q)}
	}
	switch rng.IntN(14) {
	case 0:
		return map[string]string{name + pick("", "/t.go", "/f.go", "/f.go", "/in_test.go"): ""}
	case 1:
		return map[string]string{name + "/go.mod": pick("", "", "", "module m/"+name+"\n\ngo 1.24\n")}
	case 2:
		return map[string]string{"go.mod": "module m\n\ngo " + pick("1.21", "1.24") + "\n"}
	case 3:
		return file("in_test.go", head+pick("var Hook = @F()\n", "func (T) Hook() int { return @F().N }\n"))
	case 4:
		return file("out_test.go", fmt.Sprintf("package %s_test\n\nimport x \"m/%s\"\nimport y \"m/%s\"\n\n", name, name, pick(names...))+
			pick("var _ = x.Hook\nvar _ y.T\n", "var _ x.T = y.F()\n", "var _, _ = x.F().Hook(), y.F().Hook()\n"))
	case 5, 6, 7:
		return file("f.go", head+pick("func F() (t @T) { return }\n", "var F = func() *@T { return nil }\n", "func F() (l struct{ @T }) { for range 2 {}; return }\n"))
	case 8, 9:
		return file("use.go", head+pick("var N int = @F().N\n", "func use() { @F().M() }\n", "var _ interface{ M() } = @T{}\n"))
	case 10, 11:
		return file("t.go", head+pick("type T struct{ @T }\n", "type T = @T\n", "type T @T\n"))
	}
	return file("t.go", "package "+name+"\n\n"+pick("type T struct{ N int }\n", "type T struct{ N string }\n\nfunc (T) M() {}\n", "type T struct{}\n\nfunc (*T) M() {}\n"))
}
