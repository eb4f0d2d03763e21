package undo

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"squiggle/internal/fspath"
)

// A planner decides what to do to files, and changes none.
type planner struct {
	*Journal
	disk  *os.Root
	force bool
	seen  map[name]found
}

// An action is what a transition comes to, for the file as it is found.
type action struct {
	*transition
	found  found
	writes bool // the content changes
	chmods bool
	// early marks a removal that makes way for another file. emptied has the folders that are then in this one's way, the outer first.
	early    bool
	emptied  []string
	obstacle error
}

// overrides reports whether the action replaces a content that is in no step.
func (a *action) overrides() bool { return a.obstacle == nil && a.writes && a.found.sum != a.from }

// A found file has the sum "" if there is none, or only a folder of its name.
type found struct {
	sum  string
	info fs.FileInfo
	err  error
}

// A conflict is an obstacle that --force overrides.
type conflict string

func (c conflict) Error() string { return string(c) }

func (p *planner) plan(transitions []*transition) []*action {
	actions, removals := make([]*action, len(transitions)), map[name]*action{}
	for i, t := range transitions {
		a := &action{transition: t, found: p.find(t.path)}
		a.obstacle = p.decide(a)
		if a.obstacle == nil && a.writes && t.to == "" {
			removals[t.path] = a
		}
		actions[i] = a
	}
	for _, a := range actions {
		if a.obstacle == nil && a.writes && a.found.sum == "" {
			a.obstacle = p.makeWay(a, removals)
		}
	}
	p.checkSources(actions)
	return actions
}

func (p *planner) decide(a *action) error {
	now := a.found
	switch {
	case a.lost && p.secret(string(a.path)):
		return errors.New("it is secret, so its text was not kept")
	case a.lost:
		return errors.New("its text was not kept")
	case now.err != nil:
		return now.err
	}
	a.writes = now.sum != a.to && a.from != a.to
	a.chmods = now.info != nil && a.changesMode() && now.info.Mode() != a.toMode
	switch {
	case p.force:
	case a.writes && now.sum != a.from:
		return conflict("someone has changed it since")
	case a.writes && a.interrupted:
		return conflict("someone else changed it between the agent's changes")
	case a.chmods && now.info.Mode() != *a.fromMode:
		return conflict("someone has changed its mode since")
	}
	if a.writes && now.info != nil && now.info.Size() > 0 && p.secret(string(a.path)) && !p.store.has(now.sum) {
		return errors.New("it is secret, so no copy of it can be kept, and it was left as it is")
	}
	return nil
}

// checkSources fails the actions whose content is neither stored, nor in a file that they replace, as after a move.
func (p *planner) checkSources(actions []*action) {
	going := map[string]bool{"": true}
	for _, a := range actions {
		going[a.found.sum] = going[a.found.sum] || a.obstacle == nil && a.writes
	}
	for _, a := range actions {
		if a.obstacle == nil && a.writes && !going[a.to] && !p.store.has(a.to) {
			a.obstacle = errors.New("its text was not kept")
		}
	}
}

// makeWay plans to remove what keeps a file from coming back: a file in place of a folder above it,
// or a folder in its own place. It fails for a link, and for a file that is not to be removed anyway.
func (p *planner) makeWay(a *action, removals map[name]*action) error {
	clear := func(at string, kind fs.FileMode) error {
		switch removal := removals[name(at)]; {
		case kind.IsDir():
			a.emptied = append(a.emptied, at)
		case removal != nil:
			removal.early = true
		case kind&fs.ModeSymlink != 0:
			return fmt.Errorf("the symbolic link %s is in its way; remove that, and run this again", name(at))
		default:
			return fmt.Errorf("%s is in its way; move that, and run this again", name(at))
		}
		return nil
	}
	at := ""
	for part := range strings.SplitSeq(string(a.path), "/") {
		at = path.Join(at, part)
		info, err := p.disk.Lstat(filepath.FromSlash(at))
		switch {
		case fspath.IsAbsent(err):
			return nil
		case err != nil:
			return err
		case !info.IsDir():
			return clear(at, info.Mode())
		}
	}
	return fs.WalkDir(p.disk.FS(), at, func(inner string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return clear(inner, e.Type())
	})
}

// find takes a file behind a link, or a link in its place, for absent. makeWay then names the link.
func (p *planner) find(file name) (f found) {
	if f, ok := p.seen[file]; ok {
		return f
	}
	defer func() { p.seen[file] = f }()
	if !filepath.IsLocal(filepath.FromSlash(string(file))) {
		return found{err: errors.New("it is outside the workspace")}
	}
	info, err := p.disk.Lstat(filepath.FromSlash(string(file)))
	switch {
	case fspath.IsAbsent(err), err == nil && !info.Mode().IsRegular(), p.behindLink(file):
		return found{}
	case err != nil:
		return found{err: err}
	case info.Size() > maxSummed:
		return found{err: fmt.Errorf("it is over %d GiB, which is too large to keep", maxSummed>>30)}
	}
	sum, err := copySum(io.Discard, p.abs(file))
	return found{sum, info, err}
}

func (p *planner) behindLink(file name) bool {
	for dir := path.Dir(string(file)); dir != "."; dir = path.Dir(dir) {
		if info, err := p.disk.Lstat(filepath.FromSlash(dir)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return true
		}
	}
	return false
}
