package fspath

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Records are small files, each in a folder of its kind and named by a hash of its key.
// The digit in a folder's name is the version of its format.
const (
	saidRecords    = "said.1"
	callRecords    = "calls.1"
	sessionRecords = "sessions.1"
	firedRecords   = "fired.1"
)

func recordPath(kind, key string) string { return filepath.Join(State(), kind, hash(key)) }

// write opens a record with a flag, and writes it.
func write(name string, flag int, text []byte) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(name), 0o700) == nil {
		f, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	}
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	return errors.Join(err, f.Close())
}

// spareSaid is where FirstTime records a key if the state folder cannot be written.
func spareSaid(key string) string {
	return filepath.Join(runtimePath(), saidRecords, hash(State()+key))
}

// FirstTime reports whether this is the first call with a key. If that cannot be recorded, it never is.
func FirstTime(key string) bool {
	err := write(recordPath(saidRecords, key), os.O_EXCL, nil)
	if err != nil && !errors.Is(err, fs.ErrExist) && makePrivate(runtimePath()) == nil {
		err = write(spareSaid(key), os.O_EXCL, nil)
	}
	return err == nil
}

// Said reports whether FirstTime has been called with a key.
func Said(key string) bool { return Exists(recordPath(saidRecords, key)) || Exists(spareSaid(key)) }

// Fired records that a host has run the hook. Only the record's time is read.
func Fired(host string) { _ = write(recordPath(firedRecords, host), os.O_TRUNC, []byte(host)) }

// LastFired gives the time of the last call of Fired for a host, if there was one.
func LastFired(host string) (time.Time, bool) {
	info, err := os.Stat(recordPath(firedRecords, host))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

// PutCall leaves, for the MCP server, what a hook knows of a tool call.
func PutCall(id string, record []byte) error {
	return write(recordPath(callRecords, id), os.O_TRUNC, record)
}

// TakeCall returns and removes what PutCall left, or nil.
func TakeCall(id string) []byte {
	record, _ := os.ReadFile(recordPath(callRecords, id))
	_ = os.Remove(recordPath(callRecords, id)) // Tidy gets what stays
	return record
}

// A visit is a line of a session's record: a workspace it has worked in, and where its host started.
type visit struct{ Root, Project string }

func readVisits(name string) (list []visit) {
	text, _ := os.ReadFile(name)
	for line := range bytes.Lines(text) {
		var v visit
		if json.Unmarshal(line, &v) == nil && Exists(v.Root) {
			list = append(list, v)
		}
	}
	return list
}

// Visit records that a session works in some workspaces, and returns all of its workspaces that still exist.
func Visit(session, project string, roots []string) []string {
	name := recordPath(sessionRecords, session)
	var all []string
	for _, v := range readVisits(name) {
		if !slices.Contains(all, v.Root) {
			all = append(all, v.Root)
		}
	}
	for _, root := range roots {
		if !slices.Contains(all, root) {
			all = append(all, root)
			line, _ := json.Marshal(visit{root, project})
			_ = write(name, os.O_APPEND, append(line, '\n')) // without it, later events reach only the session's present workspace
		}
	}
	return all
}

// Leave forgets a session that has ended.
func Leave(session string) { _ = os.Remove(recordPath(sessionRecords, session)) }

// liveFor is how long a session that never said it ended counts as live.
const liveFor = 12 * time.Hour

// OtherWorktree gives a worktree, other than root, in which a live session that started in root has worked.
func OtherWorktree(root string) (string, bool) {
	dir := filepath.Join(State(), sessionRecords)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) > liveFor {
			continue
		}
		visits := readVisits(filepath.Join(dir, entry.Name()))
		inRoot := func(v visit) bool { return v.Root == root || v.Project != "" && Root(v.Project, v.Project) == root }
		if !slices.ContainsFunc(visits, inRoot) {
			continue
		}
		for _, v := range visits {
			if v.Root != root && SameRepository(v.Root, root) {
				return v.Root, true
			}
		}
	}
	return "", false
}

// Tidy removes the records that have not been written for a week.
func Tidy() {
	for _, kind := range []string{saidRecords, callRecords, sessionRecords} {
		dir := filepath.Join(State(), kind)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 7*24*time.Hour {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
}
