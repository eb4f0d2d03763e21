package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"squiggle/internal/blob"
	"squiggle/internal/commit"
)

// A plan is how to take some steps back. Each of its stages leaves every file as it was either before
// or after them, in text and in mode, so a plan that is made after an interruption does the rest.
type plan struct {
	root    *os.Root
	created map[string]bool   // the files that the steps created, but for secret ones that may have to stay
	early   map[string]bool   // those of them that are in another's way
	earlier map[string]bool   // the sums of the texts that will be there afterwards
	aside   map[string][]byte // by path, the texts that go and may have no other copy

	clearing []commit.Write // deletes those
	folders  []string       // in a file's way, and empty after that; the outer first
	writes   []commit.Write
	modes    []change
	done     []string // a line for each file
	left     []string // a note for each that stays changed
}

// plan changes nothing. Its error has a note for each file that cannot be taken back.
func (j *Journal) plan(root *os.Root, steps []step) (*plan, error) {
	p := &plan{root: root, created: map[string]bool{}, early: map[string]bool{}, earlier: map[string]bool{}, aside: map[string][]byte{}}
	changes := combine(steps)
	for _, n := range changes {
		p.created[n.Path], p.earlier[n.Before] = n.Before == "" && !n.Secret, true
	}
	var obstacles []string
	for _, n := range changes {
		if err := p.reverse(n, j.texts); err != nil {
			obstacles = append(obstacles, fmt.Sprintf("note: %s: %v", n.Path, err))
		}
	}
	if len(obstacles) > 0 {
		return nil, errors.New(list(obstacles))
	}
	p.writes = slices.DeleteFunc(p.writes, func(w commit.Write) bool {
		if p.early[w.Path] {
			p.clearing = append(p.clearing, w)
		}
		return p.early[w.Path]
	})
	return p, nil
}

// reverse adds what takes n back, if anything is needed.
func (p *plan) reverse(n *netChange, texts blob.Store) error {
	if n.Lost {
		return errors.New("its earlier text was not kept")
	}
	if n.Before != "" && n.After == "" {
		if err := p.makeWay(n.Path); err != nil {
			return err
		}
	}
	now, err := readFile(p.root, n.Path)
	chmod := n.changesMode() && now.mode != n.Mode
	onlyCopy := n.Brought && len(now.text) > 0 && !p.earlier[now.sum]
	switch {
	case err != nil:
		return err
	case now.sum == n.Before && !chmod:
		return nil
	case onlyCopy && n.Secret:
		p.left = append(p.left, fmt.Sprintf("note: %s was left as it is: it is secret, and may be the only copy of a file that was moved here", n.Path))
		return nil
	case now.sum != n.Before && now.sum != n.After:
		return errors.New("someone has changed it since")
	case now.sum != n.Before && n.interrupted:
		return errors.New("someone else changed it between the agent's changes")
	case chmod && now.mode != *n.AfterMode:
		return errors.New("someone has changed its mode since")
	}
	line := "  restored " + n.Path
	if chmod {
		p.modes, line = append(p.modes, n.change), fmt.Sprintf("%s, with mode %03o", line, n.Mode.Perm())
	}
	if now.sum != n.Before {
		write := commit.Write{Base: p.root.Name(), Path: p.abs(n.Path), Before: now.text, Create: n.After == "", Delete: n.Before == "", Mode: n.Mode}
		if write.Delete {
			line = "  removed " + n.Path
		} else if write.After, err = texts.Get(n.Before); err != nil {
			return fmt.Errorf("its earlier text cannot be read: %w", err)
		}
		if p.writes = append(p.writes, write); onlyCopy {
			p.aside[n.Path] = now.text
		}
	}
	p.done = append(p.done, line)
	return nil
}

func (p *plan) abs(name string) string { return filepath.Join(p.root.Name(), filepath.FromSlash(name)) }

// makeWay plans to remove what keeps a deleted file from coming back: a file in place of a folder above
// it, or a folder in its own place. It fails for a link, and for a file that the steps did not create.
func (p *plan) makeWay(name string) error {
	at := ""
	for part := range strings.SplitSeq(name, "/") {
		at = path.Join(at, part)
		info, err := p.root.Lstat(filepath.FromSlash(at))
		switch {
		case isAbsent(err):
			return nil
		case err != nil:
			return err
		case at == name && info.Mode().IsRegular():
			return nil
		case !info.IsDir():
			return p.clear(at, info.Mode())
		}
	}
	return fs.WalkDir(p.root.FS(), name, func(inner string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return p.clear(inner, e.Type())
	})
}

func (p *plan) clear(name string, kind fs.FileMode) error {
	switch {
	case kind.IsDir():
		p.folders = append(p.folders, name)
	case kind.IsRegular() && p.created[name]:
		p.early[p.abs(name)] = true
	case kind&fs.ModeSymlink != 0:
		return fmt.Errorf("the symbolic link %s is in its way; remove that, and undo again", name)
	default:
		return fmt.Errorf("%s is in its way; move that, and undo again", name)
	}
	return nil
}

// setAside copies the texts in aside to a new folder under dir, which it gives, or "" if there are none.
func (p *plan) setAside(dir string) (string, error) {
	if len(p.aside) == 0 {
		return "", nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(dir, "")
	if err != nil {
		return "", err
	}
	for name, text := range p.aside {
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, text, 0o600)); err != nil {
			return "", errors.Join(err, os.RemoveAll(dir))
		}
	}
	return dir, nil
}

// apply carries the plan out. With an error, begun says whether anything has changed.
func (p *plan) apply(w *commit.Writer) (begun bool, err error) {
	// A read-only file cannot be written, so a mode that allows writing comes before the text, and any other after.
	chmod := func(writable bool) error {
		for _, c := range p.modes {
			if (c.Mode&0o200 != 0) == writable {
				if err := p.root.Chmod(filepath.FromSlash(c.Path), c.Mode); err != nil {
					return err
				}
				begun = true
			}
		}
		return nil
	}
	if err := chmod(true); err != nil {
		return begun, err
	}
	if len(p.clearing) > 0 {
		if err := w.Apply(p.clearing); err != nil {
			return begun, err
		}
		begun = true
	}
	for _, folder := range slices.Backward(p.folders) {
		if err := p.root.Remove(filepath.FromSlash(folder)); err != nil {
			return begun, err
		}
		begun = true
	}
	if err := w.Apply(p.writes); err != nil {
		return begun, err
	}
	begun = begun || len(p.writes) > 0
	err = chmod(false)
	return begun, err
}

// A found file has the sum "" if there is none, or only a folder of its name.
type found struct {
	text []byte
	sum  string
	mode fs.FileMode
}

func readFile(root *os.Root, name string) (found, error) {
	name = filepath.FromSlash(name)
	info, err := root.Lstat(name)
	switch {
	case isAbsent(err), err == nil && info.IsDir():
		return found{}, nil
	case err != nil:
		return found{}, err
	case !info.Mode().IsRegular():
		return found{}, errors.New("it is not a regular file now")
	}
	text, err := root.ReadFile(name)
	return found{text, blob.Sum(text), info.Mode()}, err
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
