package words

import (
	"cmp"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Path quotes a file's name if it could pass for another line of a message, or act on a terminal.
func Path(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || 0x7f <= r && r < 0xa0 }) {
		return strconv.Quote(name)
	}
	return name
}

// SimilarPaths gives those of some paths whose name is much like that of missing, whatever its case or extension.
// The likeliest comes first: by its name, and then by its folders.
func SimilarPaths(missing string, paths iter.Seq[string]) []string {
	name := func(path string) string { return strings.ToLower(filepath.Base(path)) }
	stem := func(path string) string {
		return cmp.Or(strings.TrimSuffix(name(path), filepath.Ext(name(path))), name(path))
	}
	wanted := stem(missing)
	most, distances := min(2, len(wanted)/2), map[string]int{}
	for path := range paths {
		if other := stem(path); max(len(other)-len(wanted), len(wanted)-len(other)) <= most && Distance(wanted, other) <= most {
			distances[path] = 10_000*Distance(name(missing), name(path)) + Distance(missing, path)
		}
	}
	return slices.SortedFunc(maps.Keys(distances), func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
}
