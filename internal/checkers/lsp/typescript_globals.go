package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"squiggle/internal/lazy"
)

// Some syntax needs a global type, as a generator needs IterableIterator. If the libraries lack it, TypeScript 7 says so only in
// a push about the configuration, which names no source and no version. But if the name is declared as the wrong kind of type,
// it blames that declaration, and does so in its answer for the file that needs it.

var (
	absentGlobal = lazy.Regexp(`^Cannot find global type '(\w+)'`)
	unfitGlobal  = lazy.Regexp(`^Global type '(\w+)' must`)
	// lateSyntax matches what needs more than the oldest library.
	lateSyntax = lazy.Regexp(`\b(?:(?:async )?function ?\*|yield |for await|using )`)
)

// nativeGlobals is what a server of TypeScript 7 has shown of the global types.
type nativeGlobals struct {
	// absent has the names that it has missed, and needy the files that may need one.
	absent, needy map[string]bool
	// served has each project with the kinds of syntax that have drawn no push.
	served map[string]bool
}

// absentGlobals gives an error for each global type that a file, which has just been checked, needs and lacks.
func absentGlobals(ctx context.Context, s *server, config, file string) (items []diagnostic, err error) {
	text, err := s.text(file)
	// A push can come just after the answer, so one is waited for where it is likely.
	var patience time.Duration
	kinds := mapped(lateSyntax().FindAllString(text, -1), func(syntax string) string { return config + syntax })
	if slices.ContainsFunc(kinds, func(kind string) bool { return !s.globals.served[kind] }) && !s.globals.needy[file] {
		patience = 50 * time.Millisecond
	}
	for _, d := range s.pushes.take(patience) {
		if name := captured(absentGlobal(), d.Message); name != "" {
			s.globals.absent[name], s.globals.needy[file] = true, true
		}
	}
	if !s.globals.needy[file] {
		grow(s.globals.served, kinds)
		return nil, err
	}
	if err := cmp.Or(err, s.open(ctx, file)); err != nil {
		return nil, err
	}
	// One of the two is global, depending on whether the file is a module.
	aliases := "type " + strings.Join(slices.Sorted(maps.Keys(s.globals.absent)), " = never; type ") + " = never;"
	if err := s.didChange(ctx, file, fmt.Sprintf("%s\n;%s declare global { %[2]s }", text, aliases)); err != nil {
		return nil, err
	}
	a, err := pullFile(ctx, s, file)
	for _, d := range a.items {
		if name := captured(unfitGlobal(), d.Message); s.globals.absent[name] {
			items = append(items, diagnostic{Code: "2318", Message: "Cannot find global type '" + name + "'."})
		}
	}
	s.globals.needy[file] = len(items) > 0
	return items, cmp.Or(s.didChange(ctx, file, text), err) // With that comes a new checker, which pushes for the next file too.
}

// settleNative keeps a recheck from resting on when a push arrives.
func settleNative(_ *run, s *server, files []string) error {
	for _, file := range files {
		s.globals.needy[file] = len(s.globals.absent) > 0
	}
	return nil
}
