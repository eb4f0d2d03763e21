package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"squiggle/internal/sandbox/keeper"
)

// A seatbeltBackend confines with sandbox-exec.
type seatbeltBackend struct{}

// findBackend fails inside another sandbox, since macOS does not nest them.
func findBackend() (backend, error) {
	if err := tryWrite(seatbeltBackend{}); err != nil {
		return nil, fmt.Errorf("sandbox-exec does not work: %w", err)
	}
	return seatbeltBackend{}, nil
}

func (seatbeltBackend) String() string { return "sandbox-exec" }

// baseProfile allows loopback, on which tests listen. With no namespaces, the user's own services are there too.
const baseProfile = `(version 1)
(allow default)
(deny network*)
(allow network-bind (local ip "localhost:*"))
(allow network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
(deny file-write*)
(deny appleevent-send)
(deny lsopen)
(allow file-write-data (subpath "/dev/fd") (literal "/dev/dtracehelper"))
`

// restrictedProfile denies the keychain's service, and the arguments and environment of other processes.
const restrictedProfile = `(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))
(deny process-info*)
(allow process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
`

// command passes paths as parameters, so that no name can be read as part of the profile.
func (seatbeltBackend) command(ctx context.Context, r run) (*exec.Cmd, func(), error) {
	argv := []string{"/usr/bin/sandbox-exec"}
	var profile strings.Builder
	profile.WriteString(baseProfile)
	for _, device := range devices {
		fmt.Fprintf(&profile, "(allow file-write-data (literal %q))\n", device)
	}
	rule := func(verdict string, paths ...string) { // the last rule that matches wins
		for _, path := range paths {
			name := fmt.Sprint("PATH", len(argv))
			argv = append(argv, "-D", name+"="+path)
			fmt.Fprintf(&profile, "(%s (subpath (param %q)))\n", verdict, name)
		}
	}
	rule("allow file-write*", r.writable...)
	rule("deny file-write*", r.readOnly...)
	if r.restricted {
		profile.WriteString(restrictedProfile)
		rule("allow network*", r.sockets...)
		// A file that could be renamed or linked could be read under its new name.
		const hide = "deny file-read-data file-write* file-link"
		rule(hide, r.stores...)
		inStore := func(paths []string) []string {
			return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !withinAny(path, r.stores) })
		}
		rule("allow file-read-data", inStore(r.readable)...)
		rule("allow file-read-data file-write* file-link", inStore(r.writable)...)
		rule("deny file-write*", inStore(r.readOnly)...)
		rule(hide, r.secrets...)
	} else {
		rule("allow network*", r.writable...)
	}
	if r.network {
		profile.WriteString("(allow network*)\n")
	}
	r.argv = slices.Concat(argv, []string{"-p", profile.String()}, r.argv)
	return withKeeper(ctx, keeper.Plain, r)
}
