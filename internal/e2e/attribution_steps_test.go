package e2e

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// A scenario is one run of TestAttribution: the real project, and the reference beside it.
type scenario struct {
	attribution
	w    *world
	cast []*author // the user, sessions a and b, and a's subagent

	branch  string
	commits map[string]sources // the head of each branch
	stash   *stashEntry

	random *rand.Rand
	number int // of the step, which makes its new names unique
	log    []string
}

type stashEntry struct {
	by    *author
	paths []string
	files sources // the whole project, before it was stashed
}

// errNotNow is the result of an action that does not apply, and has done nothing.
var errNotNow = errors.New("not now")

// scenarioActions lists an action more than once to make it more likely.
var scenarioActions = []func(*scenario, *author) error{
	(*scenario).write, (*scenario).write, (*scenario).write, (*scenario).write, (*scenario).write, (*scenario).write,
	(*scenario).writeDuringCall, (*scenario).writeDuringCall, (*scenario).overlapCommands, (*scenario).look,
	(*scenario).stashOrPop, (*scenario).stashOrPop, (*scenario).stashOrPop, (*scenario).switchBranch, (*scenario).switchBranch,
	(*scenario).move, (*scenario).stop, (*scenario).stop, (*scenario).stop, (*scenario).prompt, (*scenario).restart,
}

func newScenario(t *testing.T) *scenario {
	files := sources{}
	for i := range 6 {
		files[fmt.Sprintf("f%d.go", i)] = fmt.Sprintf("package p\n\nconst k%d = 0\nvar _ = k%d\n", i, (i+1)%6)
	}
	files["f0.go"] += "var _ = old\n"
	w := newWorld(struct{ testing.TB }{t}, with(files, "go.mod", shop["go.mod"])) // the wrapper keeps it from calling t.Parallel again
	w.person("git switch -qc other; echo 'var _ = theirs' >> f1.go; git commit -qam other; git switch -q main")
	a := &author{name: "a", host: w}
	s := &scenario{
		attribution: attribution{files: files, authors: map[string]*author{"old": nil, "theirs": nil}},
		w:           w, branch: "main",
		cast:    []*author{{name: "user"}, a, {name: "b", host: w.as("b", "")}, {name: "sub", host: w.as("a", "sub"), parent: a}},
		commits: map[string]sources{"main": files, "other": with(files, "f1.go", files["f1.go"]+"var _ = theirs\n")},
	}
	w.start("startup")
	w.as("b", "").start("startup")
	return s
}

func pickOne[T any](s *scenario, list []T) T { return list[s.random.IntN(len(list))] }

func (s *scenario) note(by *author, text string) { s.log = append(s.log, by.name+": "+text) }

// observe reads the files after a change, and tells the reference whose change it was.
func (s *scenario) observe(by *author) {
	paths, _ := filepath.Glob(filepath.Join(s.w.root, "*.go"))
	files := sources{}
	for _, path := range paths {
		files[filepath.Base(path)] = s.w.read(filepath.Base(path)).text
	}
	s.record(files, by)
	for _, a := range s.cast {
		a.away = append(a.away, namesExcept(a.told, s.open(a))...)
	}
}

// A sourceEdit replaces one file's text.
type sourceEdit struct{ path, text, what string }

// chooseEdit breaks a file, breaks another by way of it, fixes an error, or only moves lines down.
// Half the time an author goes on with a file of its own, so that some stashes have one author.
func (s *scenario) chooseEdit(by *author, avoid string) sourceEdit {
	paths := namesExcept(sortedNames(s.files), []string{avoid})
	path := pickOne(s, paths)
	if s.random.IntN(2) > 0 {
		path = paths[len(paths)-1-slices.Index(s.cast, by)]
	}
	text, name := s.files[path], fmt.Sprintf("n%d_%d", s.number, len(s.log))
	switch s.random.IntN(6) {
	case 0, 1:
		return sourceEdit{path, text + "var _ = " + name + "\n", "break " + path + " with " + name}
	case 2:
		declared := nameDeclared.FindStringSubmatch(text)
		if declared == nil {
			break
		}
		if _, brokenBefore := s.authors[declared[1]]; !brokenBefore {
			return sourceEdit{path, strings.Replace(text, declared[0], "// removed "+declared[1], 1), "remove " + declared[1] + " from " + path}
		}
	case 3, 4:
		errors := s.files.errors()
		maps.DeleteFunc(errors, func(_ string, at sourceLine) bool { return at.path == avoid })
		if len(errors) > 0 {
			name = pickOne(s, sortedNames(errors))
			path = errors[name].path
			return sourceEdit{path, strings.Replace(s.files[path], "var _ = "+name+"\n", "", 1), "fix " + name + " in " + path}
		}
	}
	return sourceEdit{path, strings.Replace(text, "\n", "\n// "+name+"\n", 1), "add a comment to " + path}
}

// callFor gives an edit tool's call or a shell command that would make an edit.
func (s *scenario) callFor(e sourceEdit, shell bool) fakehost.Call {
	if shell {
		return fakehost.Bash(fmt.Sprintf("printf %%s '%s' > %s", e.text, e.path))
	}
	return fakehost.NewCall("Edit", fakehost.Replacement{Path: filepath.Join(s.w.root, e.path), Old: s.files[e.path], New: e.text})
}

// apply writes an edit, which counts as by's, or with nil as nobody's for certain.
func (s *scenario) apply(e sourceEdit, by *author) {
	s.w.must(testenv.WriteFile(filepath.Join(s.w.root, e.path), e.text, 0o644))
	if by != nil {
		by.changed = true
	}
	s.observe(by)
}

// call does something between an agent's hooks and checks the report. The user has no hooks.
func (s *scenario) call(by *author, call fakehost.Call, perform func() error) error {
	if by.host == nil {
		return perform()
	}
	text, err := by.host.Do(call, perform)
	if err != nil {
		return err
	}
	return s.checkReport(by, text)
}

func (s *scenario) command(by *author, command string) error {
	s.note(by, command)
	return s.call(by, fakehost.Bash(command), func() error {
		s.w.person(command)
		s.observe(by)
		return nil
	})
}

func (s *scenario) edit(by *author, e sourceEdit, shell bool, meanwhile func() error) error {
	if s.stashed(e.path) {
		return errNotNow
	}
	how := "by Edit"
	if by.host == nil {
		how = "in an editor"
	} else if shell {
		how = "by a command"
	}
	s.note(by, e.what+" "+how)
	return s.call(by, s.callFor(e, shell), func() error {
		s.apply(e, by)
		return meanwhile()
	})
}

func nothingElse() error { return nil }

func (s *scenario) write(by *author) error {
	return s.edit(by, s.chooseEdit(by, ""), s.random.IntN(2) == 0, nothingElse)
}

// writeDuringCall has someone else edit another file before an agent's call has ended.
func (s *scenario) writeDuringCall(by *author) error {
	other, shell, e := pickOne(s, s.cast), s.random.IntN(2) == 0, s.chooseEdit(by, "")
	if by.host == nil || other == by {
		return errNotNow
	}
	return s.edit(by, e, shell, func() error {
		second := s.chooseEdit(other, e.path)
		if s.stashed(second.path) {
			return nil
		}
		second.what = "meanwhile " + second.what
		if other.host == nil && shell { // which cannot be told from the command's own work
			s.note(other, second.what)
			s.apply(second, by)
			return nil
		}
		return s.edit(other, second, false, nothingElse)
	})
}

// overlapCommands breaks a file while both sessions run a command.
func (s *scenario) overlapCommands(*author) error {
	a, b := s.cast[1], s.cast[2]
	path, name := sortedNames(s.files)[s.random.IntN(3)], fmt.Sprint("n", s.number)
	if s.stashed(path) {
		return errNotNow
	}
	s.log = append(s.log, "a and b: run commands at once, and one breaks "+path+" with "+name)
	return s.call(a, fakehost.Bash("make a"), func() error {
		return s.call(b, fakehost.Bash("make b"), func() error {
			s.apply(sourceEdit{path: path, text: s.files[path] + "var _ = " + name + "\n"}, nil)
			a.suspect, b.suspect = []string{name}, []string{name}
			return nil
		})
	})
}

func (s *scenario) look(by *author) error {
	if by.host == nil {
		return errNotNow
	}
	return s.command(by, "true")
}

func (s *scenario) move(by *author) error {
	from := pickOne(s, sortedNames(s.files))
	to := fmt.Sprintf("%s_%d.go", from[:2], s.number)
	if s.stash != nil { // git would merge the rename
		return errNotNow
	}
	by.changed = true
	return s.command(by, "mv "+from+" "+to)
}

// stashOrPop stashes every change or one file's, or pops the stash if there is one.
func (s *scenario) stashOrPop(by *author) error {
	if s.stash != nil {
		return s.pop(by)
	}
	head := s.commits[s.branch]
	paths, command := s.files.differing(head), "git stash -qu"
	if len(paths) == 0 {
		return errNotNow
	}
	path := pickOne(s, paths)
	if head[path] != "" && s.files[path] != "" && s.random.IntN(3) > 0 {
		paths, command = []string{path}, "git stash push -q "+path
	}
	left := s.files.taking(paths, head)
	// To stash a fix brings an error back, and no rule says whose that is.
	if len(left.errorsNotIn(s.files)) > 0 {
		return errNotNow
	}
	s.stash, by.changed = &stashEntry{by, paths, s.files}, true
	return s.command(by, command)
}

func (s *scenario) pop(by *author) error {
	if slices.Contains(s.cast, s.stash.by) && s.random.IntN(4) > 0 {
		by = s.stash.by
	}
	popped := s.files.taking(s.stash.paths, s.stash.files)
	s.stash, by.changed, by.popped = nil, true, popped.errorsNotIn(s.files)
	return s.command(by, "git stash pop -q")
}

// stashed reports whether a change to a file would stand in the way of the pop.
func (s *scenario) stashed(path string) bool {
	return s.stash != nil && slices.Contains(s.stash.paths, path)
}

func (s *scenario) switchBranch(by *author) error {
	other := map[string]string{"main": "other", "other": "main"}[s.branch]
	if s.stash != nil {
		return errNotNow
	}
	s.commits[s.branch], s.branch = s.files, other
	return s.command(by, "git add -A && git commit -q --allow-empty -m work && git switch -q "+other)
}

func (s *scenario) stop(by *author) error {
	if by.host == nil {
		return errNotNow
	}
	s.note(by, "stops")
	if by.parent == nil {
		reply := by.host.send(fakehost.Event{Name: "Stop"})
		return s.checkStop(by, reply.Model, reply.User)
	}
	s.retire(by)
	id := fmt.Sprint("sub", s.number)
	s.cast[3] = &author{name: id, host: s.w.as("a", id), parent: by.parent}
	return s.compare(by, by.host.event("SubagentStop").text, feedback{})
}

func (s *scenario) prompt(by *author) error {
	if by.host == nil || by.parent != nil {
		return errNotNow
	}
	s.note(by, "gets a prompt")
	by.changed, by.holds = false, 0
	return s.checkReport(by, by.host.event("UserPromptSubmit").text)
}

func (s *scenario) restart(*author) error {
	s.note(s.cast[0], "squiggle daemon stop")
	s.w.squiggle(0, "daemon", "stop")
	return nil
}
