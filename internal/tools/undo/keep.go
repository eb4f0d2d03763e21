package undo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/internal/workspace/blob"
)

// An AtRisk file is one that a command is about to change, and that no snapshot is sure to give back.
type AtRisk struct {
	Path string // from the root, with slashes
	// Unlinked says that only its name goes, so that a hard link keeps it, and Destroyed that the command leaves no copy of it.
	Unlinked, Destroyed bool
}

// A waiting call has a folder with this in its manifest, and a copy of each file under that file's index.
type waiting struct {
	Call  Call
	Files []keptFile
}

type keptFile struct {
	Path    name
	Mode    fs.FileMode
	Size    int64
	ModTime time.Time
}

func (f keptFile) describes(info fs.FileInfo) bool {
	return info.Size() == f.Size && info.ModTime().Equal(f.ModTime)
}

const manifestName = "manifest.json"

// maxCopied bounds the copying for one call, where links cannot be made: the agent waits for it.
const maxCopied = 512 << 20

func (j *Journal) waitingDir(call string) string {
	return filepath.Join(j.dir, "waiting", blob.Sum([]byte(call))[:32])
}

// Keep links or copies files before a call runs. Its error is for the first that the call destroys and that could not be kept.
// Settle must follow.
func (j *Journal) Keep(call Call, files []AtRisk) (failure error) {
	if len(files) == 0 {
		return nil
	}
	dir := j.waitingDir(call.ID)
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return ifDestroyed(files, err)
	}
	w, room := waiting{Call: call}, int64(maxCopied)
	for _, f := range files {
		from, to := j.abs(name(f.Path)), filepath.Join(dir, strconv.Itoa(len(w.Files)))
		info, err := os.Lstat(from)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		w.Files = append(w.Files, keptFile{name(f.Path), info.Mode(), info.Size(), info.ModTime()})
		if j.secret(f.Path) || f.Unlinked && os.Link(from, to) == nil {
			continue
		}
		if info.Size() > room {
			err = errors.New("it is too large to copy")
		} else {
			room, err = room-info.Size(), copyFile(from, to)
		}
		if err != nil && f.Destroyed && failure == nil {
			failure = fmt.Errorf("%s: %w", name(f.Path), err)
		}
	}
	manifest, _ := json.Marshal(w) // fails only for a year past 9999
	return errors.Join(failure, ifDestroyed(files, os.WriteFile(filepath.Join(dir, manifestName), manifest, 0o600)))
}

func ifDestroyed(files []AtRisk, err error) error {
	if slices.ContainsFunc(files, func(f AtRisk) bool { return f.Destroyed }) {
		return err
	}
	return nil
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	return atomicwrite.ReplaceWith(to, func(w io.Writer) error {
		_, err := io.Copy(w, in)
		return err
	})
}

// Settle records what a call that has ended did to the files that were kept for it, and lets go of the rest.
// It looks at those files at once, and queues the writing.
func (j *Journal) Settle(call string) {
	j.settle(j.waitingDir(call), func(waiting, bool) bool { return true })
}

// maxWait is how long files are kept for a call whose end is not heard of, and that has not touched them.
const maxWait = 2 * time.Hour

// Sweep settles the calls that may have ended unheard, once they have changed a kept file. Until then they may yet run.
func (j *Journal) Sweep(running func(call string) bool) {
	entries, _ := os.ReadDir(filepath.Join(j.dir, "waiting")) // mostly there is none
	for _, e := range entries {
		dir := filepath.Join(j.dir, "waiting", e.Name())
		info, err := e.Info()
		if err != nil {
			continue
		}
		age := j.now().Sub(info.ModTime())
		j.settle(dir, func(w waiting, changed bool) bool { return !running(w.Call.ID) && (changed || age > maxWait) })
		if age > j.limits.age && !fspath.Exists(filepath.Join(dir, manifestName)) { // a crash has left it
			os.RemoveAll(dir)
		}
	}
}

func (j *Journal) settle(dir string, due func(w waiting, changed bool) bool) {
	var w waiting
	manifest, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil || json.Unmarshal(manifest, &w) != nil { // there is none, or it is being written or settled
		return
	}
	found, at, changed := make([]fs.FileInfo, len(w.Files)), j.now(), false
	for i, f := range w.Files {
		found[i], _ = os.Lstat(j.abs(f.Path))
		changed = changed || found[i] == nil || !f.describes(found[i])
	}
	ended := dir + "." + strconv.FormatInt(at.UnixNano(), 36) // so that only one caller settles it
	if !due(w, changed) || os.Rename(dir, ended) != nil || os.Remove(filepath.Join(ended, manifestName)) != nil {
		return
	}
	j.enqueue(func() error {
		defer os.RemoveAll(ended)
		r := record{Time: at, Call: w.Call}
		for i, f := range w.Files {
			if c := j.describeKept(f, filepath.Join(ended, strconv.Itoa(i)), found[i]); c != nil {
				r.Changes = append(r.Changes, c)
			}
		}
		if len(r.Changes) == 0 {
			return nil
		}
		return j.append(r)
	})
}

// describeKept stores the copy of a file, unless the file is as it was. now is nil if it is gone.
func (j *Journal) describeKept(f keptFile, kept string, now fs.FileInfo) *change {
	c := &change{Path: f.Path, Mode: f.Mode}
	info, err := os.Lstat(kept) // a link has what was last written through it
	if now != nil && now.Mode().IsRegular() {
		if f.describes(now) && (err != nil || os.SameFile(info, now)) {
			return nil
		}
		c.After, c.AfterMode = j.sumOnDisk(f.Path, now.Size(), now.ModTime()), new(now.Mode())
		if sum, _ := copySum(io.Discard, kept); sum == c.After {
			return nil
		}
	}
	for dir := path.Dir(string(f.Path)); now == nil && !fspath.Exists(j.abs(name(dir))) && dir != "."; dir = path.Dir(dir) {
		c.Folders++
	}
	switch {
	case err != nil:
	case info.Size() > maxText:
		c.Before, err = j.store.moveIn(kept, info)
	default:
		c.Before, err = j.putFile(kept)
	}
	if err != nil {
		c.Before, c.Lost = "", true
	} else {
		c.Kept, c.Whole = info.Size(), true
	}
	return c
}

// putFile stores a small file as a text, which no later write through another link can change.
func (j *Journal) putFile(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return j.store.texts.Put(text)
}
