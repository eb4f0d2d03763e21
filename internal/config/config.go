// Package config reads a workspace's settings, and keeps the record of which of
// its commands the person has approved.
//
// A project's file can be written by the model or by a stranger, so what in it
// runs a program or loosens a check waits for that approval. The person's own file does not.
// No fault in either is fatal: it costs one entry or key, and is described in Problems.
package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"squiggle/lint/rules"
)

// FileName is the project's file, at the workspace's root.
const FileName = ".squiggle.toml"

// Settings are the user's and the project's files together. Callers share them, and do not modify them.
type Settings struct {
	Rules    []rules.Rule
	Checkers []Checker
	Servers  []Server
	// Disable names the checkers to leave out.
	Disable []string
	// NoTrace turns the recording of sessions off, and NoMend the mending of the host's own edits.
	NoTrace, NoMend bool
	// Trusted is set once the person has trusted the workspace, which lets tools run where there is no sandbox.
	Trusted bool
	// Problems are whole sentences that start with a file and line. Each is worth saying once.
	Problems []string
	// Digest changes whenever anything above does.
	Digest string
}

// A Checker is a script that a team already has. It may run only if Trusted.
type Checker struct {
	Name           string
	Paths, Command []string
	// Format is "gnu" or "sarif", or empty if there is a Pattern.
	Format, Pattern string
	Trusted         bool
}

// A Server is a language server. It may run only if Trusted.
type Server struct {
	// Language is the protocol's identifier for its documents.
	Name, Language string
	// Roots are the names of the files that mark a project's folder.
	Paths, Roots, Command []string
	Trusted               bool
}

// Load gives the present settings of a workspace. While no file changes, it returns the same value.
func Load(root string) *Settings {
	// Files this small cost hardly more to read than to stat, and their bytes cannot mislead as a time can.
	now := inputs{readInput(UserFile(), UserFile()), readProject(root), readTrust(root)}
	cache.Lock()
	defer cache.Unlock()
	if cache.settings == nil || cache.inputs != now {
		cache.inputs, cache.settings = now, merge(now)
	}
	return cache.settings
}

// cache holds one entry, since a process serves one workspace.
var cache struct {
	sync.Mutex
	inputs   inputs
	settings *Settings
}

// inputs are all that settings depend on.
type inputs struct {
	user, project input
	trust         string
}

// An input is a settings file. One that does not exist is empty.
type input struct {
	name    string // as messages show it
	raw     string
	failure string // why it could not be read
}

// UserFile is the path of the person's own settings.
func UserFile() string {
	if dir := os.Getenv("SQUIGGLE_HOME"); dir != "" {
		if abs, err := filepath.Abs(dir); err == nil {
			return filepath.Join(abs, "config.toml")
		}
	}
	home, err := os.UserHomeDir()
	switch {
	case err != nil:
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "squiggle", "config.toml")
	case runtime.GOOS == "windows":
		return filepath.Join(home, "AppData", "Roaming", "squiggle", "config.toml")
	}
	return filepath.Join(home, ".config", "squiggle", "config.toml")
}

func readProject(root string) input { return readInput(filepath.Join(root, FileName), FileName) }

func readInput(path, name string) input {
	const maxSize = 1 << 20
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return input{name: name}
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxSize) {
		return input{name: name, failure: "it is not a plain file of at most 1 MiB"}
	}
	raw, err := os.ReadFile(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return input{name: name, failure: failed.Err.Error()}
	}
	return input{name: name, raw: string(raw)}
}

func merge(in inputs) *Settings {
	user, project, trust := parse(in.user), parse(in.project), parseTrust(in.trust)
	s := &Settings{Rules: user.rules, Disable: user.disable, Trusted: trust.Trusted, Problems: slices.Concat(user.sentences(), project.sentences())}
	for _, r := range project.rules {
		if !slices.ContainsFunc(s.Rules, func(other rules.Rule) bool { return fmt.Sprintf("%q", other) == fmt.Sprintf("%q", r) }) {
			s.Rules = append(s.Rules, r)
		}
	}
	s.Checkers = layer(user.checkers, project.checkers, trust)
	s.Servers = layer(user.servers, project.servers, trust)
	for _, name := range project.disable {
		if trust.allows(disableGrant(name)) {
			s.Disable = append(s.Disable, name)
		} else if !slices.Contains(s.Disable, name) {
			s.Problems = append(s.Problems, project.sentence(project.disableLine,
				fmt.Sprintf("%q stays on, because turning a checker off waits for the person to run `squiggle trust`", name)))
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", *s))
	s.Digest = hex.EncodeToString(sum[:16])
	return s
}

// A runnable is an entry that holds a command.
type runnable[T any] interface {
	grant() Grant
	trusted() T
}

func (c Checker) grant() Grant     { return Grant{"checker", c.Name, c.Command} }
func (c Checker) trusted() Checker { c.Trusted = true; return c }
func (s Server) grant() Grant      { return Grant{"server", s.Name, s.Command} }
func (s Server) trusted() Server   { s.Trusted = true; return s }

// layer lays a project's entries over the user's. One takes the place of its
// namesake only once it is trusted, or else it could turn that one off.
func layer[T runnable[T]](user, project []T, trust record) (list []T) {
	for _, entry := range user {
		list = append(list, entry.trusted())
	}
	for _, entry := range project {
		approved := trust.allows(entry.grant())
		if approved {
			entry = entry.trusted()
		}
		if i := slices.IndexFunc(list, func(other T) bool { return other.grant().Name == entry.grant().Name }); i < 0 {
			list = append(list, entry)
		} else if approved {
			list[i] = entry
		}
	}
	return list
}
