package trace

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/workspace/blob"
)

// A Repeat is a failure that came in several sessions.
type Repeat struct {
	What     string `json:"what"`
	Sessions int    `json:"sessions"`
	Times    int    `json:"times"`
	Remedy   Remedy `json:"remedy"`
}

// A Remedy is a whole guide, or a rule to add to the settings.
type Remedy struct {
	File string `json:"file"`
	Text string `json:"text"`
}

const settingsFile = ".squiggle.toml"

// A tally is all the times of one failure.
type tally struct {
	failure
	paths                 map[string]bool
	times, sessions, last int
}

func (t *tally) count(f failure, session int) {
	t.times++
	if t.last != session {
		t.sessions, t.last = t.sessions+1, session
	}
	if t.better == "" && f.better != "" {
		t.failure = f
	}
	for _, name := range f.paths {
		if filepath.IsLocal(name) {
			t.paths[name] = true
		}
	}
}

func (t *tally) repeat() Repeat {
	var remedy Remedy
	name, advice := slug(t.what, t.key), quote(cmp.Or(t.better, t.advice))
	switch {
	case t.pattern != "":
		remedy = Remedy{settingsFile, fmt.Sprintf("[[rule]]\nid = %q\npattern = %s\nmessage = %s\n", name, quote(t.pattern), advice)}
	case t.denied != "":
		remedy = Remedy{settingsFile, fmt.Sprintf("[[guard.command]]\nmatch = %s\ndecision = \"deny\"\nreason = %s\n", quote(t.denied),
			advice)}
	default:
		triggers := "paths: [" + strings.Join(t.globs(), ", ") + "]"
		if t.command != "" {
			triggers = "commands: [" + quote(t.command) + "]\nerrors: [" + quote(t.fault) + "]"
		}
		remedy = Remedy{".squiggle/guides/" + name + ".md", "---\ndescription: " + advice + "\n" + triggers + "\n---\n"}
	}
	return Repeat{What: oneLine(t.what, 200), Sessions: t.sessions, Times: t.times, Remedy: remedy}
}

// globs name the files in which the failure came, or if they are many their folders, or else all files.
func (t *tally) globs() (globs []string) {
	const most = 4
	literal := strings.NewReplacer(`\`, "?", "*", "?", "[", "?", "]", "?", "{", "?", "}", "?", "!", "?")
	for name := range maps.Keys(t.paths) {
		name = literal.Replace(name)
		if len(t.paths) > most {
			name = path.Join(path.Dir(name), "*")
		}
		globs = append(globs, quote(name))
	}
	slices.Sort(globs)
	globs = slices.Compact(globs)
	if len(globs) == 0 || len(globs) > most {
		return []string{quote("**")}
	}
	return globs
}

// quote makes a text one string, in both TOML and YAML.
func quote(text string) string { return strconv.Quote(oneLine(text, 290)) }

// slug makes a name of a text's first words, which the key keeps apart from others.
func slug(text, key string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words[:min(len(words), 5)], "-")
	return strings.TrimPrefix(strings.TrimSuffix(name[:min(len(name), 40)], "-")+"-"+blob.Sum([]byte(key))[:4], "-")
}
