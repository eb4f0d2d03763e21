package guide

import (
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/redact"
	"squiggle/internal/shell"
)

// Limits of one activity. Past them, the latest count.
const (
	maxPaths = 500
	maxTexts = 32
)

// An Activity is what an agent has done or seen. Triggers are matched against it.
type Activity struct {
	// Paths, in the workspace, were read or changed.
	Paths []string `json:"paths,omitempty"`
	// These are never stored, since they may hold secrets.
	Commands        []*shell.Line `json:"-"`
	Prompts, Errors []string      `json:"-"`
	// Opened are those of Paths that one of the host's own file tools touched.
	Opened []string `json:"opened,omitempty"`
}

// Add appends later activity.
func (a *Activity) Add(more Activity) {
	a.Paths = latest(a.Paths, more.Paths, maxPaths)
	a.Opened = latest(a.Opened, more.Opened, maxPaths)
	a.Commands = latest(a.Commands, more.Commands, maxTexts)
	a.Prompts = latest(a.Prompts, more.Prompts, maxTexts)
	a.Errors = latest(a.Errors, more.Errors, maxTexts)
}

func latest[T comparable](list, more []T, most int) []T {
	var none T
	for _, item := range more[max(0, len(more)-most):] {
		if item != none && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list[max(0, len(list)-most):]
}

// A subject is one thing that patterns of a kind are matched against.
type subject struct {
	kind  Kind
	text  string
	words []string // of a command
}

func (a Activity) subjects() (list []subject) {
	for _, name := range a.Paths {
		list = append(list, subject{kind: Paths, text: name})
	}
	for _, prompt := range a.Prompts {
		list = append(list, subject{kind: Keywords, text: fold(prompt)})
	}
	for _, line := range a.Commands {
		for _, words := range line.Forms() {
			list = append(list, subject{Commands, strings.Join(words, " "), words})
		}
	}
	for _, output := range a.Errors {
		for line := range strings.Lines(output) {
			list = append(list, subject{kind: Errors, text: fold(redact.Plain(line))})
		}
	}
	return list
}

const readers = "cat bat nl head tail less more sed awk grep rg Get-Content"

// Reads gives the absolute paths that a command line, started in dir, may be showing. They need not exist.
func Reads(line *shell.Line, dir string) (paths []string) {
	for _, c := range line.Commands {
		for _, word := range c.Args[1:] {
			if shell.Among(c.Args[0], readers) && shell.Known(word) && !strings.HasPrefix(word, "-") && len(paths) < maxPaths {
				paths = append(paths, filepath.Clean(strings.Replace(c.Path(word), shell.Unknown, dir, 1)))
			}
		}
	}
	return paths
}
