// Package fspath says where things are: a path's workspace, and the user's state
// and socket folders. It also keeps the few small records that the fronts share
// with no daemon. It uses the standard library only, since the hook links it.
//
// No path here depends on a variable that a host may strip, apart from SQUIGGLE_HOME.
package fspath

import (
	"encoding/hex"
	"hash/fnv"
	"os"
	"path/filepath"
	"runtime"
)

// State is the folder for all that squiggle stores for this user. It may not exist yet.
func State() string {
	if dir := os.Getenv("SQUIGGLE_HOME"); dir != "" {
		if abs, err := filepath.Abs(dir); err == nil {
			return abs
		}
	}
	home, err := os.UserHomeDir()
	switch {
	case err != nil:
		return filepath.Join(runtimePath(), "state")
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "squiggle")
	case runtime.GOOS == "windows":
		return filepath.Join(home, "AppData", "Local", "squiggle")
	}
	return filepath.Join(home, ".local", "state", "squiggle")
}

// Installed is the folder of the programs that `squiggle tools install` has fetched. Checkers look in its "bin".
func Installed() string { return filepath.Join(State(), "installed.1") }

// Caches is the folder for what can be made again. On macOS, State has a space in its path, which breaks some build scripts.
func Caches() string {
	if home, err := os.UserHomeDir(); err == nil && runtime.GOOS == "darwin" && os.Getenv("SQUIGGLE_HOME") == "" {
		return filepath.Join(home, "Library", "Caches", "squiggle")
	}
	return State()
}

// Cached gives the place in Caches that stands for a path in State.
func Cached(path string) string {
	if rel, ok := Rel(State(), path); ok {
		return filepath.Join(Caches(), rel)
	}
	return path
}

// StateOf is the folder for one workspace's state.
func StateOf(root string) string { return filepath.Join(State(), "workspaces", hash(root)) }

// Socket is the address of a workspace's daemon, in a folder that only this user can enter.
func Socket(root string) (string, error) {
	dir := runtimePath()
	if err := makePrivate(dir); err != nil {
		return "", err
	}
	return filepath.Join(dir, hash(State()+"\x00"+root)+".sock"), nil
}

// Lock is the file that the one process which serves a workspace keeps locked.
func Lock(root string) (string, error) {
	if socket, err := Socket(root); err == nil {
		return socket + ".lock", nil
	}
	return filepath.Join(StateOf(root), "lock"), os.MkdirAll(StateOf(root), 0o700)
}

func hash(text string) string {
	h := fnv.New128a()
	h.Write([]byte(text))
	return hex.EncodeToString(h.Sum(nil))
}
