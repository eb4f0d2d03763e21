// Package suite reads what an eval runs: a suite's file, its arms and its tasks. It also holds the shipped tasks.
package suite

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"squiggle/internal/host"
	"squiggle/internal/message"
)

// Builtin is the name of the shipped suite.
const Builtin = "builtin"

// Starter is the shipped suite's file, and the one that users start from.
//
//go:embed starter.toml
var Starter []byte

// MaxRepeats is far above what anyone can pay for.
const MaxRepeats = 1000

// A Suite is tasks, and the arms that each is tried in.
type Suite struct {
	Repeats int
	Tasks   []Task
	Arms    []Arm
}

type suiteFile struct {
	Version int
	Tasks   []string
	Repeats *int
	Timeout string
	Arm     []armTable
}

var suiteExamples = examples{
	"version": "version = 1", "tasks": `tasks = ["builtin:*", "tasks/*"]`, "repeats": "repeats = 3", "timeout": `timeout = "10m"`,
	"arm": "[[arm]]", "arm.name": `name = "plain"`, "arm.command": `command = ["` + host.Default.Name + `", "-p"]`,
	"arm.setup": `setup = ["npm", "ci"]`, "arm.env": `env = { NAME = "1" }`,
	"arm.files": `files = "arms/strict"`, "arm.settings": `settings = "strict.toml"`,
}

// ValidName reports whether a text can name an arm or a task. Names are parts of paths, and are printed as they stand.
func ValidName(name string) bool {
	return name != "" && len(name) <= 64 && name[0] != '.' && name[0] != '-' && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._+-", r)
	})
}

const nameRule = "use up to 64 letters, digits and the marks . _ + -, and start with a letter or digit"

// Load reads a suite's file, or the shipped suite by its name.
func Load(name string) (*Suite, error) {
	raw, folder := Starter, "."
	if name != Builtin {
		var err error
		if raw, err = os.ReadFile(name); err != nil {
			return nil, message.New("%w", err).
				WithHelp("give a suite's file, or %q for the shipped suite; `squiggle eval init` writes a file to start from", Builtin)
		}
		folder = filepath.Dir(name)
	}
	d := document(name)
	file, err := decode[suiteFile](d, raw, suiteExamples)
	if err != nil {
		return nil, err
	}
	s := &Suite{Repeats: *cmp.Or(file.Repeats, new(3))}
	if s.Repeats < 1 || s.Repeats > MaxRepeats {
		return nil, d.problem("repeats must be from 1 to %d", MaxRepeats)
	}
	timeout, err := d.timeout(file.Timeout, 10*time.Minute)
	if err != nil {
		return nil, err
	}
	if len(file.Arm) == 0 {
		return nil, d.problem("the suite has no arm").WithHelp("add an [[arm]] table with a name and a command")
	}
	for i, table := range file.Arm {
		if err := s.addArm(document(fmt.Sprintf("%s: arm %d", name, i+1)), table, folder); err != nil {
			return nil, err
		}
	}
	if len(file.Tasks) == 0 {
		return nil, d.problem("the suite has no tasks").WithHelp("before the first arm, write as in: %s", suiteExamples["tasks"])
	}
	for _, pattern := range file.Tasks {
		if err := s.addTasks(d, pattern, folder, timeout); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Suite) addTasks(d document, pattern, folder string, timeout time.Duration) error {
	sources, err := findTasks(pattern, folder)
	if err != nil {
		return d.problem("%q: %v", pattern, err)
	} else if len(sources) == 0 {
		return d.problem("%q matches no task", pattern).
			WithHelp("a task is a folder with a %s, or a shipped one, as in \"%s:go-*\"", taskFileName, Builtin)
	}
	for _, source := range sources {
		if !ValidName(source.name) {
			return d.problem("%q cannot be a task's name", source.name).WithHelp(nameRule)
		}
		if i := slices.IndexFunc(s.Tasks, func(t Task) bool { return t.Name == source.name }); i >= 0 {
			if s.Tasks[i].origin != source.origin {
				return d.problem("two tasks are named %q: %s and %s", source.name, s.Tasks[i].origin, source.origin)
			}
			continue
		}
		task, err := source.load(timeout)
		if err != nil {
			return err
		}
		s.Tasks = append(s.Tasks, task)
	}
	return nil
}

// Matches reports whether a name matches one of some globs. With none, every name does.
func Matches(globs []string, name string) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, name) // a malformed glob matches nothing
		return matched
	})
}

func resolve(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

func folderAt(name string) (fs.FS, error) {
	if info, err := os.Stat(name); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, errors.New(name + " is not a folder")
	}
	return os.DirFS(name), nil
}
