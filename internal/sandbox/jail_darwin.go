package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"squiggle/internal/sandbox/keeper"
)

// A seatbeltJail confines with sandbox-exec.
type seatbeltJail struct{}

// findJail fails inside another sandbox, since macOS does not nest them.
func findJail() (jail, error) {
	file, err := os.CreateTemp("", "squiggle-probe-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := try(seatbeltJail{}, "/bin/sh", "-c", `! (echo >"$0") 2>/dev/null`, file.Name()); err != nil {
		return nil, fmt.Errorf("sandbox-exec does not work: %w", err)
	}
	return seatbeltJail{}, nil
}

func (seatbeltJail) String() string { return "sandbox-exec" }

// baseProfile refuses loopback too: without a namespace, that is the loopback of the person's own services.
const baseProfile = `(version 1)
(allow default)
(deny network*)
(deny file-write*)
(deny appleevent-send)
(deny lsopen)
(allow file-write-data (subpath "/dev/fd") (literal "/dev/dtracehelper"))
`

// command passes paths as parameters, so that no name can be read as part of the profile.
func (seatbeltJail) command(ctx context.Context, r run) (*exec.Cmd, func(), error) {
	argv := []string{"/usr/bin/sandbox-exec"}
	var profile strings.Builder
	profile.WriteString(baseProfile)
	for _, device := range devices {
		fmt.Fprintf(&profile, "(allow file-write-data (literal %q))\n", device)
	}
	for i, path := range r.writable {
		argv = append(argv, "-D", fmt.Sprintf("PATH%d=%s", i, path))
		fmt.Fprintf(&profile, "(allow file-write* (subpath (param \"PATH%d\")))\n", i)
		fmt.Fprintf(&profile, "(allow network* (subpath (param \"PATH%d\")))\n", i)
	}
	for i, path := range r.readOnly { // the last rule that matches wins
		argv = append(argv, "-D", fmt.Sprintf("SHUT%d=%s", i, path))
		fmt.Fprintf(&profile, "(deny file-write* (subpath (param \"SHUT%d\")))\n", i)
	}
	if r.network {
		profile.WriteString("(allow network*)\n")
	}
	r.argv = slices.Concat(argv, []string{"-p", profile.String()}, r.argv)
	return kept(ctx, keeper.Plain, r)
}
