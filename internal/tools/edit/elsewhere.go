package edit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/message"
)

const (
	distinctive = 24 // bytes that make a text unlikely to occur by chance
	filesTried  = 10
	filesListed = 3
)

// elsewhere returns the places of old in other files than d, or "".
func elsewhere(files Files, d *document, old string) string {
	longest := trim(slices.MaxFunc(strings.Split(old, "\n"), func(a, b string) int { return len(trim(a)) - len(trim(b)) }))
	if len(longest) < 3 {
		return ""
	}
	holders := slices.DeleteFunc(files.Containing(longest), func(real string) bool { return files.Show(real) == d.name })
	return placesIn(files, holders, old)
}

// placesIn returns the first place of old in each of the first few files that have it, or "".
func placesIn(files Files, paths []string, old string) string {
	var places []string
	for _, real := range paths[:min(len(paths), filesTried)] {
		d, ok := readable(files, real)
		if !ok {
			continue
		}
		found := occurrences(d.flat, old, 1)
		if len(found) == 0 {
			found = d.loose(old)
		}
		if len(found) > 0 {
			places = append(places, d.place(d.firstWord(found[0])))
		}
		if len(places) == filesListed {
			break
		}
	}
	return strings.Join(places, ", ")
}

// Missing says that there is no file at a real path, and which files may have been meant.
func Missing(files Files, real string) message.Message {
	help := cmp.Or(didYouMean(files, similarPaths(files, real)), "search_code with a glob lists files")
	return message.Message{Text: files.Show(real) + " does not exist", Help: help}
}

// missingFile is Missing for an edit. The files that have its text come before those with a similar name.
func missingFile(files Files, d *draft, e Edit) *refusal {
	r, old, similar := refuse("%s does not exist", d.name), flatten(e.Old), similarPaths(files, d.real)
	found := placesIn(files, similar, old)
	if found == "" {
		found = elsewhere(files, d.document, old)
	}
	switch {
	case found != "":
		r.note("old_string is at %s", found)
		return r.advise("if that is the place, send the edit with that file_path")
	case len(similar) == 0:
		return r.advise("check the path; an empty old_string creates the file")
	}
	return r.advise("%s An empty old_string creates a file", didYouMean(files, similar))
}

func didYouMean(files Files, paths []string) string {
	var names []string
	for _, real := range paths[:min(len(paths), filesListed)] {
		names = append(names, files.Show(real))
	}
	if names == nil {
		return ""
	}
	return "did you mean " + strings.Join(names, " or ") + "?"
}

// similarPaths returns the few paths whose base name is most like that of missing, the likeliest first.
func similarPaths(files Files, missing string) []string {
	type scored struct {
		path  string
		score float64
	}
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	name := strings.ToLower(filepath.Base(missing))
	wanted, folder := fingerprintOf(stem(name)), fingerprintOf(filepath.Dir(missing))
	var found []scored
	for path := range files.All() {
		other := strings.ToLower(filepath.Base(path))
		p := fingerprintOf(stem(other))
		score := wanted.similarity(&p)
		if filepath.Ext(other) == filepath.Ext(name) {
			score += 0.15
		}
		if score >= 0.6 {
			p = fingerprintOf(filepath.Dir(path))
			found = append(found, scored{path, score + folder.similarity(&p)/10})
		}
	}
	slices.SortFunc(found, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.path, b.path)) })
	var paths []string
	for _, s := range found[:min(len(found), filesTried)] {
		paths = append(paths, s.path)
	}
	return paths
}
