package trace

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/access"
	"squiggle/internal/place"
	"squiggle/internal/redact"
)

// withheld stands for text of a secret file.
const withheld = "[withheld]"

// maxTold is above the budget of any answer but the reading of a large file.
const maxTold = 64 << 10

// A screen keeps secrets, and the text of secret and denied files, out of records.
type screen struct {
	root   string
	policy *access.Policy
}

// text takes the secrets out of a text, line for line.
func (s screen) text(text string) string { return redact.Text(text) }

// name gives an absolute path as a record has it.
func (s screen) name(path string) string {
	if rel, err := filepath.Rel(s.root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

// secret reports whether a file, as a record names it, may not be quoted.
func (s screen) secret(name string) bool {
	if filepath.IsAbs(name) {
		return access.Secret(filepath.ToSlash(name)) || s.policy.NameMarks(name).Secret != nil
	}
	return access.Secret(name) || name != "." && s.policy.Hidden(name)
}

// leadsToSecret is secret for an absolute path that may be a link.
func (s screen) leadsToSecret(path string) bool {
	return s.secret(s.name(path)) || s.secret(s.name(place.Real(path)))
}

func (s screen) request(r Record) Record {
	r.Calls = slices.Clone(r.Calls)
	for i := range r.Calls {
		r.Calls[i] = s.call(r.Calls[i], r.Cwd)
	}
	// Our own texts quote a file only as a tool's result, or to explain an edit that missed.
	if r.Told != "" && slices.ContainsFunc(r.Calls, func(c Call) bool { return c.Withheld && (c.Missed || r.Kind == Tool && c.Tool != "run_checks") }) {
		r.Told = withheld
	}
	if r.Kind == Tool {
		r.Told = s.output(r.Told, r.Cwd)
	}
	if len(r.Told) > maxTold {
		r.Told = strings.ToValidUTF8(r.Told[:maxTold], "") + "\n[" + strconv.Itoa(len(r.Told)-maxTold) + " bytes left out]"
	}
	r.Text, r.Told, r.Person, r.Reason, r.Name = s.text(r.Text), s.text(r.Told), s.text(r.Person), s.text(r.Reason), s.name(r.Name)
	if r.Cwd == s.root {
		r.Cwd = ""
	}
	return r
}

func (s screen) remarks(list []Record) []Record {
	for i, r := range list {
		if name := s.name(r.Name); (r.Kind == MissedEdit || r.Kind == Silenced) && s.secret(name) {
			r.Text = withheld
		}
		list[i].Name, list[i].Text = s.command(s.name(r.Name), s.root), s.text(r.Text)
	}
	return list
}

func (s screen) squiggles(list []Current) []Current {
	for i := range list {
		c := &list[i]
		if c.Message, c.Help = s.text(c.Message), s.text(c.Help); s.secret(c.Path) {
			c.Message, c.Help = withheld, ""
		}
	}
	return list
}

func (s screen) call(c Call, cwd string) Call {
	c.Withheld = slices.ContainsFunc(c.Paths, s.leadsToSecret) || len(s.secretsIn(c.Command, cwd)) > 0
	if c.Command == "" && len(c.Paths) == 0 { // a tool that we do not know
		c.Withheld = slices.ContainsFunc(strings.Split(c.Input, `"`), func(word string) bool {
			return !strings.ContainsAny(word, " \\") && len(s.secretsIn(word, cwd)) > 0
		})
	}
	paths := make([]string, len(c.Paths))
	for i, path := range c.Paths {
		paths[i] = s.name(path)
	}
	c.Paths, c.Command = paths, s.command(c.Command, cwd)
	if c.Withheld {
		c.Input, c.Output = "", ""
	}
	c.Input, c.Output = s.json(c.Input), s.output(c.Output, cwd)
	return c
}

// command keeps a command whole, unless it names a secret file and may also say what is in it.
func (s screen) command(command, cwd string) string {
	if strings.ContainsAny(command, "\"'=<>\n") || strings.Contains(command, "echo ") || strings.Contains(command, "sed ") {
		if names := s.secretsIn(command, cwd); len(names) > 0 {
			program, _, _ := strings.Cut(strings.Fields(command)[0], "=")
			command = program + " " + withheld + " " + strings.Join(names, " ")
		}
	}
	return s.text(command)
}

// maxWords bounds the words of a command that are looked up, and the files that one pattern stands for.
const maxWords = 2000

// secretsIn gives the words of a command that name secret files, from cwd or from a folder that the command names.
func (s screen) secretsIn(command, cwd string) (names []string) {
	words := strings.FieldsFunc(strings.ReplaceAll(command, ">", " > "), func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`;|&()<=,:@", r) })
	dirs, seen := []string{cwd}, map[string]bool{}
	for i, word := range words {
		previous := words[max(0, i-1)]
		if previous == "cd" || previous == "-C" || previous == "pushd" {
			dirs, seen = append(dirs, resolve(dirs[len(dirs)-1], word)), map[string]bool{}
		}
		if seen[word] && previous != ">" || len(word) > 1024 || len(seen) > maxWords {
			continue
		}
		seen[word] = true
		// process.env is not a file unless there is one.
		surely := previous == ">" || previous == "tee" || strings.HasPrefix(filepath.Base(word), ".env") || strings.Contains(word, "/")
		for _, dir := range []string{cwd, dirs[len(dirs)-1]}[:min(2, len(dirs))] {
			path := resolve(dir, word)
			found := files(path)
			if (surely && s.secret(s.name(path)) || slices.ContainsFunc(found[:min(len(found), maxWords)], s.leadsToSecret)) && !slices.Contains(names, word) {
				names = append(names, word)
			}
		}
	}
	return names
}

func resolve(dir, word string) string {
	for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
		if rest, ok := strings.CutPrefix(word, home); ok {
			dir, _ = os.UserHomeDir()
			word = rest
		}
	}
	if filepath.IsAbs(word) {
		return filepath.Clean(word)
	}
	return filepath.Join(dir, word)
}

// files gives those that a shell would put for a path, whose last part can be a pattern.
func files(path string) []string {
	if _, err := os.Lstat(path); err == nil {
		return []string{path}
	}
	dir, pattern := filepath.Split(path)
	if !strings.ContainsAny(pattern, "*?") {
		return nil
	}
	var found []string
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed has no matches for the shell either
	for _, e := range entries {
		if ok, _ := filepath.Match(pattern, e.Name()); ok && !e.IsDir() && (pattern[0] == '.' || e.Name()[0] != '.') {
			found = append(found, filepath.Join(dir, e.Name()))
		}
	}
	return found
}

// output takes out of a program's output what it says is from a secret file: matches of a search, and parts of a diff.
func (s screen) output(text, cwd string) string {
	var out strings.Builder
	known := map[string]bool{}
	isSecret := func(name string) bool {
		secret, ok := known[name]
		if !ok && len(name) < 1024 && !strings.Contains(name, "  ") {
			secret = name != "" && (s.secret(s.name(resolve(cwd, name))) && len(files(resolve(cwd, name))) > 0)
			known[name] = secret
		}
		return secret
	}
	inDiff := false
	for line := range strings.Lines(text) {
		name, _, found := strings.Cut(line, ":")
		_, diffed, isHeader := strings.Cut(strings.TrimSpace(line), " b/")
		switch {
		case isHeader && strings.HasPrefix(line, "diff --git "):
			if inDiff = s.secret(diffed); inDiff {
				line += withheld + "\n"
			}
		case inDiff:
			continue
		case found && isSecret(name):
			line = name + ":" + withheld + "\n"
		}
		out.WriteString(line)
	}
	return s.text(out.String())
}

// json takes the secrets out of each string of a JSON text, as the string reads without its escapes, and then out of the whole.
func (s screen) json(text string) string {
	var out strings.Builder
	for {
		start := strings.IndexByte(text, '"')
		end := start + 1
		for ; end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		if start < 0 || end >= len(text) {
			return s.text(out.String() + text)
		}
		literal := text[start : end+1]
		var plain string
		if strings.Contains(literal, `\`) && json.Unmarshal([]byte(literal), &plain) == nil {
			if clean := s.text(plain); clean != plain {
				quoted, _ := json.Marshal(clean) // strings cannot fail
				literal = string(quoted)
			}
		}
		out.WriteString(text[:start] + literal)
		text = text[end+1:]
	}
}
