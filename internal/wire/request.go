package wire

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/lang"
)

// Version is the release that this is a build of.
const Version = "0.2.0"

// A Build identifies a squiggle program.
type Build struct {
	Version string
	Time    int64 // when the program was written, in Unix nanoseconds
}

// Newer reports whether b should replace other.
func (b Build) Newer(other Build) bool {
	mine, theirs := strings.Split(b.Version, "."), strings.Split(other.Version, ".")
	for i := range min(len(mine), len(theirs)) {
		m, _ := strconv.Atoi(mine[i])
		t, _ := strconv.Atoi(theirs[i])
		if m != t {
			return m > t
		}
	}
	return b.Time > other.Time
}

// Program is the squiggle program that goes with this process: itself, or the one beside the hook.
func Program() string {
	self, _ := os.Executable()
	if runtime.GOOS != "linux" { // where it is resolved already
		self = fspath.Real(self)
	}
	dir, name := filepath.Split(self)
	return dir + strings.Replace(name, "squiggle-hook", "squiggle", 1)
}

// ThisBuild describes Program.
func ThisBuild() Build {
	b := Build{Version: Version}
	if info, err := os.Stat(Program()); err == nil {
		b.Time = info.ModTime().UnixNano()
	}
	return b
}

// The waits for checkers, unless SQUIGGLE_WAIT and SQUIGGLE_STOP_WAIT give others.
const (
	DefaultWait     = 3 * time.Second
	DefaultStopWait = 2 * time.Minute
)

func durationOf(variable string, otherwise time.Duration) time.Duration {
	d, err := time.ParseDuration(os.Getenv(variable))
	if err != nil || d < 0 {
		return otherwise
	}
	return d
}

// NewRequest starts a request with what this process's environment says.
func NewRequest(root string) Request {
	home, _ := os.UserHomeDir()
	return Request{
		Protocol: Protocol, Build: ThisBuild(), Root: root, Env: ToolchainEnv(),
		Wait: durationOf("SQUIGGLE_WAIT", DefaultWait), StopWait: durationOf("SQUIGGLE_STOP_WAIT", DefaultStopWait),
		Caller: Caller{Cwd: root, Project: Project(), Home: home, ConfigDir: os.Getenv(host.Default.Wiring.Variable)},
	}
}

// From sets a request's caller, whose home and settings are where this process's are.
func (r *Request) From(c Caller) {
	c.Home, c.ConfigDir = r.Caller.Home, r.Caller.ConfigDir
	r.Caller = c
}

// Project is the folder in which the host started, if it says.
func Project() string { return fspath.Native(os.Getenv(host.ProjectVariable)) }

// systemVariables reach the daemon, with the Variables of each language. They are listed
// one by one so that no key or token can: GOPROXY, which may hold one, is not needed offline.
const systemVariables lang.List = `PATH HOME TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM
	LANG LC_ALL LD_LIBRARY_PATH TEMP TMP` + platformVariables

// LanguageVariables are those that the languages' tools read.
func LanguageVariables() (names []string) {
	for _, l := range lang.All {
		names = append(names, l.Variables.Words()...)
	}
	return names
}

// ToolchainEnv gives the part of this process's environment that checkers need.
func ToolchainEnv() (env []string) {
	for _, name := range append(systemVariables.Words(), LanguageVariables()...) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// How long a workspace may take to open, and a tool or the tests at a stop to run.
const opening, working = 10 * time.Second, 9*time.Minute + 30*time.Second

// patience bounds the wait for a reply or a sign of progress. A hook must never keep the agent long; a tool may work for a while.
func (r Request) patience() time.Duration {
	switch {
	case r.Event != nil && r.Event.Kind == SessionEnd:
		return time.Second
	case r.Event != nil || r.Mend != nil || r.Status || r.Stop:
		return r.Wait + opening
	}
	return r.Wait + working
}

// CallKey stands for the id of a tool call in a host that gives none. A hook and
// the MCP server get the same from the host's folder, the tool's name and its arguments.
func CallKey(dir, tool string, arguments []byte) string {
	var named map[string]json.RawMessage
	if json.Unmarshal(arguments, &named) == nil {
		for _, h := range host.All {
			delete(named, h.MCP.Argument) // the host shows it to some and not to others
		}
		arguments, _ = json.Marshal(named)
	}
	return fspath.Real(dir) + "\x00" + tool + "\x00" + string(arguments)
}
