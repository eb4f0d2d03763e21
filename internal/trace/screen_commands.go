package trace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/shell"
)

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

// CommandWithheld reports whether the trace has only a stand-in for the call's command.
func (c Call) CommandWithheld() bool { return strings.Contains(c.Command, withheld) }

// maxWords bounds the words of a command that are looked up, and the files that one pattern stands for.
const maxWords = 2000

// secretsIn gives the words of a command that name secret files, from cwd or from a folder that the command names.
func (s screen) secretsIn(command, cwd string) (names []string) {
	words := strings.FieldsFunc(strings.ReplaceAll(command, ">", " > "), func(r rune) bool {
		return r <= ' ' || strings.ContainsRune("\"'`;|&()<=,:@", r)
	})
	dirs, seen := []string{cwd}, map[string]bool{}
	for i, word := range words {
		previous := words[max(0, i-1)]
		slashed := strings.ReplaceAll(word, `\`, "/") // as PowerShell and cmd take it
		if shell.Among(previous, "cd -C pushd Set-Location Push-Location") {
			dirs, seen = append(dirs, resolve(dirs[len(dirs)-1], slashed)), map[string]bool{}
		}
		if seen[word] && previous != ">" || len(word) > 1024 || len(seen) > maxWords {
			continue
		}
		seen[word] = true
		// process.env is not a file unless there is one.
		surely := shell.Among(previous, "> tee Set-Content Add-Content Out-File") || strings.HasPrefix(filepath.Base(slashed), ".env") ||
			strings.Contains(word, "/")
		for _, dir := range []string{cwd, dirs[len(dirs)-1]}[:min(2, len(dirs))] {
			path := resolve(dir, slashed)
			found := files(path)
			secret := surely && s.secret(s.name(path)) || s.givesCredential(path, command) ||
				slices.ContainsFunc(found[:min(len(found), maxWords)], s.leadsToSecret)
			if secret && !slices.Contains(names, word) {
				names = append(names, word)
			}
		}
	}
	return s.addSpelled(names, command, cwd)
}

// addSpelled adds the secret files that only a parse of the command finds, as when a name has a space or comes from a variable.
// The parse cannot replace the rough split above, which also looks into comments, here-documents and other languages' code.
func (s screen) addSpelled(names []string, command, cwd string) []string {
	if !strings.ContainsAny(command, `"'\${`) {
		return names
	}
	left := maxWords
	for _, c := range shell.Read(command).Commands {
		for _, word := range c.Args[1:min(len(c.Args), 1+left)] {
			left--
			found := files(resolve(strings.Replace(c.Dir, shell.Unknown, cwd, 1), word))
			if slices.ContainsFunc(found[:min(len(found), maxWords)], s.leadsToSecret) && !slices.Contains(names, word) {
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

// quoted screens a text of our own, which puts commands in backquotes.
func (s screen) quoted(text, cwd string) string {
	parts := strings.Split(text, "`")
	for i := 1; i < len(parts)-1; i += 2 {
		parts[i] = s.command(parts[i], cwd)
	}
	return s.text(strings.Join(parts, "`"))
}
