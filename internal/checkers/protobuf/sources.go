package protobuf

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/bufbuild/protocompile"

	"squiggle/internal/textfile"
)

// sources gives the compiler one file and all that it imports.
type sources struct {
	project
	main string

	mu      sync.Mutex
	missing []string
}

// FindFileByPath implements protocompile.Resolver.
func (s *sources) FindFileByPath(imported string) (protocompile.SearchResult, error) {
	name := imported
	if imported != s.main {
		if known, err := standard.FindFileByPath(imported); err == nil {
			return known, nil
		}
		name = s.resolve(s.main, imported)
	}
	if name == "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.missing = append(s.missing, imported)
		return protocompile.SearchResult{Source: strings.NewReader(`syntax = "proto3";`)}, nil
	}
	raw, err := s.tree.Read(name)
	if err == nil {
		raw, _, err = textfile.Decode(raw)
	}
	return protocompile.SearchResult{Source: bytes.NewReader(raw)}, err
}

func (s *sources) firstMissing() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.missing) == 0 {
		return ""
	}
	return slices.Min(s.missing)
}
