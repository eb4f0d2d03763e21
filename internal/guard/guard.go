// Package guard judges what an agent is about to do by what it would lose.
//
// A command is parsed and followed, never run. What it would remove or overwrite
// is then looked up in the repository, so the same words can be harmless on one
// tree and held on another. The guard is a seat belt against accidents, and no
// defence against a hostile model.
package guard

import (
	"context"

	"squiggle/internal/access"
)

// A Decision is what the host should do with a call.
type Decision string

const (
	Silent Decision = ""     // leave it to the host's own permissions
	Ask    Decision = "ask"  // the person decides
	Deny   Decision = "deny" // it may not run
)

// A Verdict is a decision with its reason: the fact, then "\nhelp: " and the safe route.
type Verdict struct {
	Decision Decision
	Reason   string
}

// A Scope says where a call is made. All paths are absolute.
type Scope struct {
	Root, Cwd, Home string
	Env             []string       // NAME=value; a variable that is not here is unknown, not empty
	Policy          *access.Policy // nil means the defaults
	Rules           []Rule
	// Own reports whether this agent created an untracked file, named from Root with
	// slashes. It may be nil, and is called from another goroutine.
	Own func(rel string) bool
}

// Command judges a shell command, within two seconds whatever it is.
func Command(ctx context.Context, s Scope, command string) Verdict { return Verdict{} }

// File judges a call of the host's own tools on an absolute path.
func File(s Scope, path string, write bool) Verdict { return Verdict{} }
