package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"squiggle/internal/workspace/atomicwrite"
	"squiggle/internal/workspace/blob"
)

// apply carries actions out, and gives each that fails an obstacle. Every stage leaves each file as it is at
// one end of its transition, in content and in mode, so a plan that is made after an interruption does the rest.
func (p *planner) apply(w *atomicwrite.Writer, actions []*action) {
	each := func(f func(*action) error) {
		for _, a := range actions {
			if a.obstacle == nil {
				a.obstacle = f(a)
			}
		}
	}
	// A read-only file cannot be written, so a mode that allows writing comes before the content, and any other after.
	chmod := func(writable bool) func(*action) error {
		return func(a *action) error {
			if !a.chmods || (a.toMode&0o200 != 0) != writable {
				return nil
			}
			return p.disk.Chmod(a.local(), a.toMode)
		}
	}
	each(p.save)
	unflushed := p.flushLog()
	each(func(*action) error { return unflushed })
	each(chmod(true))
	p.write(w, actions, true)
	each(func(a *action) (err error) {
		for _, folder := range slices.Backward(a.emptied) {
			err = errors.Join(err, p.disk.Remove(filepath.FromSlash(folder)))
		}
		return err
	})
	p.write(w, actions, false)
	each(chmod(false))
	for _, a := range slices.Backward(actions) {
		if a.obstacle == nil && a.to == "" {
			p.removeFolders(a)
		}
	}
}

func (t *transition) local() string { return filepath.FromSlash(string(t.path)) }

// save stores the content that an action replaces. Recording flushes nothing, so even a copy that is there may not be on disk yet.
func (p *planner) save(a *action) (err error) {
	switch {
	case !a.writes || a.found.info == nil:
		return nil
	case p.store.intact(a.found.sum):
	case a.found.info.Size() > maxText:
		err = p.store.copyIn(p.abs(a.path), a.found.sum)
	default:
		_, err = p.putFile(p.abs(a.path)) // if that is another text by now, there is no copy to flush
	}
	if err = cmp.Or(err, p.flush(p.store.path(a.found.sum))); err != nil {
		return fmt.Errorf("its present text cannot be kept: %w", err)
	}
	return nil
}

// Bounds on one transaction, which holds both texts of each file in memory.
const (
	batchBytes = 64 << 20
	batchFiles = 2000
)

// write changes the contents of the early actions, or of the others.
func (p *planner) write(w *atomicwrite.Writer, actions []*action, early bool) {
	var (
		batch  []*action
		writes []atomicwrite.Write
		size   int
	)
	flush := func() {
		if w.Apply(writes) != nil { // which changed nothing, and one file must not block the rest
			for i, a := range batch {
				a.obstacle = w.Apply(writes[i : i+1])
			}
		}
		batch, writes, size = nil, nil, 0
	}
	for _, a := range actions {
		if a.obstacle != nil || !a.writes || a.early != early {
			continue
		}
		if p.store.large(a.found.sum) || p.store.large(a.to) {
			a.obstacle = p.writeLarge(a)
			continue
		}
		write := atomicwrite.Write{Base: p.root, Path: p.abs(a.path), Create: a.found.sum == "", Delete: a.to == "", Mode: a.toMode}
		var beforeErr, afterErr error
		write.Before, beforeErr = p.text(a.found.sum)
		write.After, afterErr = p.text(a.to)
		a.obstacle = cmp.Or(beforeErr, afterErr)
		if a.obstacle != nil {
			continue
		}
		batch, writes, size = append(batch, a), append(writes, write), size+len(write.Before)+len(write.After)
		if size > batchBytes || len(batch) == batchFiles {
			flush()
		}
	}
	if len(batch) > 0 {
		flush()
	}
}

func (p *planner) text(sum string) ([]byte, error) {
	if sum == "" || sum == blob.Sum(nil) {
		return nil, nil
	}
	text, err := p.store.texts.Get(sum)
	if err != nil {
		return nil, fmt.Errorf("the journal's copy cannot be read: %w", err)
	}
	return text, nil
}

// writeLarge replaces a file in one rename, with no text in memory.
func (p *planner) writeLarge(a *action) error {
	temp := filepath.Join(filepath.Dir(a.local()), atomicwrite.TempName())
	if a.to != "" {
		defer func() { _ = p.disk.Remove(temp) }() // it is there only after a failure
		if err := p.stage(a, temp); err != nil {
			return err
		}
	}
	now, err := p.disk.Lstat(a.local())
	was := a.found.info
	stillAbsent := was == nil && errors.Is(err, fs.ErrNotExist)
	unchanged := was != nil && err == nil && now.Size() == was.Size() && now.ModTime().Equal(was.ModTime())
	if !stillAbsent && !unchanged {
		return atomicwrite.ErrChanged
	}
	if a.to == "" {
		return p.disk.Remove(a.local())
	}
	return p.disk.Rename(temp, a.local())
}

func (p *planner) stage(a *action, temp string) error {
	if err := p.disk.MkdirAll(filepath.Dir(temp), 0o777); err != nil {
		return err
	}
	file, err := p.disk.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(p.store.copyTo(file, a.to), file.Chmod(a.toMode), file.Sync(), file.Close())
}

// removeFolders removes the folders that go with a file, unless something is in them.
func (p *planner) removeFolders(a *action) {
	dir := string(a.path)
	for range a.folders {
		dir = path.Dir(dir)
		if info, err := p.disk.Lstat(filepath.FromSlash(dir)); err == nil && info.IsDir() {
			_ = p.disk.Remove(filepath.FromSlash(dir)) // a later file's turn removes one that is shared
		}
	}
}
