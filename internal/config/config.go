// Package config reads a workspace's settings, and keeps the record of which of
// its commands the user has approved.
//
// A project's file can be written by the model or by a stranger, so what in it
// runs a program or loosens a check waits for that approval. The user's own file does not.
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

	"squiggle/internal/agent/guard"
	"squiggle/internal/agent/loop"
	"squiggle/internal/checkers/declared"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/verify"
)

// FileName is the project's file, at the workspace's root.
const FileName = ".squiggle.toml"

// Settings are the user's and the project's files together. Callers share them, and do not modify them.
type Settings struct {
	Rules    []rules.Rule
	Checkers []Checker
	Servers  []Server
	Verify   []Verify
	Guard    Guard
	Limits   Limits
	// Disable names the checkers to leave out.
	Disable []string
	// NoTrace turns the recording of sessions off, and NoMend the repair of the host's own edits.
	NoTrace, NoMend bool
	// NoTests leaves a stop with no tests but those of Verify.
	NoTests bool
	// Trusted is set once the user has trusted the workspace, which lets tools run where there is no sandbox.
	Trusted bool
	// Problems are whole sentences that start with a file and line. Each is worth saying once.
	Problems []string
	// Digest changes whenever anything above does.
	Digest string
}

// A Checker is a program that runs once and exits. It may run only if Trusted.
type Checker declared.Checker

// A Server is a language server. It may run only if Trusted.
type Server declared.Server

// A Verify is a command that must pass once a file in Paths has changed. It may run only if Trusted.
type Verify struct {
	verify.Command
	Paths   []string
	Trusted bool
}

// Guard is what a team adds to the guard.
type Guard struct {
	Protect, Secret []string
	Commands        []guard.Rule
	// Off names the default rules to leave out.
	Off []string
}

// Limits say how much repetition is too much.
type Limits struct {
	loop.Limits
	// Holds is the most stops that are held after one prompt.
	Holds int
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

// UserFile is the path of the user's own settings.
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
	s := &Settings{Rules: user.rules, Trusted: trust.Trusted, Problems: slices.Concat(user.sentences(), project.sentences())}
	for _, r := range project.rules {
		if !slices.ContainsFunc(s.Rules, func(other rules.Rule) bool { return fmt.Sprintf("%q", other) == fmt.Sprintf("%q", r) }) {
			s.Rules = append(s.Rules, r)
		}
	}
	s.Checkers = layer(user.checkers, project.checkers, trust)
	s.Servers = layer(user.servers, project.servers, trust)
	s.Verify = layer(user.verify, project.verify, trust)
	s.Guard = Guard{
		Protect:  slices.Concat(user.guard.Protect, project.guard.Protect),
		Secret:   slices.Concat(user.guard.Secret, project.guard.Secret),
		Commands: slices.Concat(user.guard.Commands, project.guard.Commands),
	}
	s.NoTrace, s.NoMend, s.Limits = user.noTrace || project.noTrace, user.noMend || project.noMend, defaultLimits
	for _, c := range user.choices {
		c.apply(s)
	}
	for _, c := range project.choices {
		if !c.loosens(s) || trust.allows(c.Grant) {
			c.apply(s)
		} else {
			s.Problems = append(s.Problems, project.sentence(c.line, c.waiting+" waits for the user to run `squiggle trust`"))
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

func (c Checker) grant() Grant     { return toolGrant("checker", c.Tool, "version_argument", c.Version) }
func (c Checker) trusted() Checker { c.Trusted = true; return c }
func (s Server) grant() Grant {
	return toolGrant("server", s.Tool, "options", s.Options, "settings", s.Settings)
}
func (s Server) trusted() Server { s.Trusted = true; return s }
func (v Verify) trusted() Verify { v.Trusted, v.Approved = true, true; return v }
func (v Verify) grant() Grant {
	return Grant{Kind: "verify", Name: v.Name, Argv: v.Argv, Network: v.Network}
}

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
