package access

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// unlisted are git's folder and those of dependencies, which hold nothing of the user's.
var unlisted = strings.Fields(".git node_modules bower_components .pnpm-store site-packages __pycache__ .venv .tox .nox Pods")

// SecretFiles lists the workspace's secret files by absolute path, ignored ones included. One may be a link with a secret's name.
// If the context ends first, it returns the files nearest the top, and the context's error.
func (p *Policy) SecretFiles(ctx context.Context) ([]string, error) {
	return p.SecretFilesIn(ctx, p.root)
}

// SecretFilesIn is SecretFiles for any folder, given with its links resolved.
func (p *Policy) SecretFilesIn(ctx context.Context, top string) (files []string, err error) {
	for queue := []string{top}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		l := p.list(queue[0])
		queue = append(queue, l.folders...)
		for _, file := range l.suspects {
			if p.secrecy(file, fold(file), false) != "" {
				files = append(files, file)
			}
		}
	}
	return files, ctx.Err()
}

// A listing is what SecretFiles needs of one folder. It is right while the folder has the same time of change.
type listing struct {
	changed  time.Time
	folders  []string
	suspects []string // the files whose names let them be secret
}

// clockTick is the coarsest step of a file system's times. A folder that changed so lately can change again unnoticed.
const clockTick = 2 * time.Second

// list reads a folder, unless it is as it was last time.
func (p *Policy) list(dir string) listing {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return listing{}
	}
	if l, ok := p.listings.Load(dir); ok && l.(listing).changed.Equal(info.ModTime()) {
		return l.(listing)
	}
	l, settled := listing{changed: info.ModTime()}, time.Since(info.ModTime()) > clockTick
	entries, err := os.ReadDir(dir) // what cannot be listed cannot be searched either
	prefix := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	for _, e := range entries {
		name := prefix + e.Name()
		switch folded := fold(name); {
		case e.IsDir() && !slices.Contains(unlisted, e.Name()):
			l.folders = append(l.folders, name)
		case e.Type()&^fs.ModeSymlink == 0 && (p.secret.matchName(folded, false) != nil || p.kindOf(folded) != nil):
			l.suspects = append(l.suspects, name)
		}
	}
	if settled && err == nil {
		p.listings.Store(dir, l)
	}
	return l
}
