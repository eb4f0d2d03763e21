// Package install wires squiggle into hosts' settings, takes it out again, and says how a host is wired.
//
// The settings are the user's. Only squiggle's own entries are touched, all files
// change or none does, and no approval is ever recorded on the user's behalf.
package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

// The values of Options.Only.
const (
	Hooks  = "hooks"
	Server = "mcp"
)

// Options say what to wire or unwire.
type Options struct {
	Remove bool
	// DryRun is set if the plan is only to be shown, so that a file which is read-only is in nobody's way.
	DryRun bool
	// Hosts name those that were asked for. With none, all that are found are meant.
	Hosts []string
	// Project is the root of the project whose settings change, or empty for the user's.
	Project string
	Only    string
	// Programs are what the user's settings run. A project's name them bare.
	Programs Programs
}

// A Plan is what would change. Making it writes nothing.
type Plan struct {
	Options
	changes []change
	// Notes are about what stays as it is, and Steps what the user has to do afterwards.
	Notes, Steps []string

	record     record
	recordFile file
}

// A change is to one file.
type change struct {
	file
	host   Host
	parts  []string
	after  string
	delete bool
	// whole is as in a target, and unrecorded is set for a file of which there is no record.
	whole, unrecorded bool
	// commands, if set, are the host's own that make the change.
	commands [][]string
}

// Empty reports whether there is nothing to change.
func (p *Plan) Empty() bool { return len(p.changes) == 0 }

// Last reports whether nothing that install added is left afterwards.
func (p *Plan) Last() bool { return p.Project == "" && len(p.record.Files) == 0 }

// NewPlan reads the settings, and refuses if any that would change cannot be understood.
func NewPlan(o Options) (p *Plan, err error) {
	if _, err := os.UserHomeDir(); err != nil {
		return nil, err
	}
	if o.Project == fspath.Real(home()) {
		return nil, message.New("this is the home folder, not a project").WithHelp("run it in a project, or leave out --scope")
	}
	p = &Plan{Options: o}
	if o.Project != "" {
		p.Programs = Programs{hookName, serverName}
	}
	if p.record, p.recordFile, err = readRecord(); err != nil {
		return nil, err
	}
	hosts, err := p.hosts()
	if err != nil {
		return nil, err
	}
	for _, h := range hosts {
		before := len(p.changes)
		for _, t := range p.targets(h) {
			if err := p.plan(h, t); errors.Is(err, errReadOnly) {
				return nil, message.New("%w; nothing was changed", err).
					WithHelp("make it writable; if a tool generates it, --dry-run shows the lines to change there")
			} else if err != nil {
				return nil, message.New("%w; nothing was changed", err).WithHelp("fix the file, or name the other hosts with --host")
			}
		}
		if !o.Remove && len(p.changes) > before {
			p.Steps = append(p.Steps, h.stepsFor(o)...)
		}
	}
	if !o.Remove && o.Project != "" && (!onPath(hookName) || wire.OnPath() == "") {
		const step = "a project's settings name the programs without their folder, and they are not on PATH: add "
		p.Steps = append(p.Steps, step+filepath.Dir(o.Programs.Server))
	}
	return p, nil
}

func (p *Plan) hosts() (list []Host, err error) {
	for _, name := range p.Hosts {
		if !slices.Contains(Names(), name) {
			return nil, message.New("there is no host %q", name).WithHelp("use one of %s", strings.Join(Names(), ", "))
		}
	}
	for _, h := range Hosts() {
		asked := slices.Contains(p.Hosts, h.Name)
		if !asked && (len(p.Hosts) > 0 || !p.Remove && !h.Found()) {
			continue
		}
		if plugin, ok := h.plugin(p.Project); ok && p.Remove {
			p.Notes = append(p.Notes, fmt.Sprintf("%s has squiggle as a plugin, which stays; `%s` removes it", h.Title, plugin.removal))
		} else if ok && !asked && p.Project == "" {
			p.Notes = append(p.Notes, fmt.Sprintf("%s has squiggle as a plugin already; --host %s wires its settings too", h.Title, h.Name))
			continue
		}
		list = append(list, h)
	}
	if len(list)+len(p.Notes) == 0 {
		return nil, message.New("found none of these hosts: %s", strings.Join(Names(), ", ")).
			WithHelp("install one, or name it with --host")
	}
	return list, nil
}
