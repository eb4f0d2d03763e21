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
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/agent/guard"
	"squiggle/internal/agent/loop"
	"squiggle/internal/checkers/declared"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/message"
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

// RulesIn gives the workspace's rules that have an id or, for "-", the rules in a text that has the form of settings.
func RulesIn(root, id string, text io.Reader) ([]rules.Rule, error) {
	if id != "-" {
		settings := Load(root)
		found := slices.DeleteFunc(slices.Clone(settings.Rules), func(r rules.Rule) bool { return r.ID != id })
		if len(found) == 0 {
			return nil, message.Message{Text: "no valid rule has the id " + id, Notes: settings.Problems}.
				WithHelp("add it to %s, or give it on standard input with --rule -", FileName)
		}
		return found, nil
	}
	raw, err := io.ReadAll(io.LimitReader(text, 1<<20))
	if err != nil {
		return nil, err
	}
	f := parse(input{name: "standard input", raw: string(raw)})
	if problems := f.sentences(); len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "\n"))
	} else if len(f.rules) == 0 {
		return nil, message.New("standard input has no rule").WithHelp("start it with a line of [[rule]]")
	}
	return f.rules, nil
}
