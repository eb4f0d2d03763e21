package edit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

const (
	distinctive = 24 // bytes that make a text unlikely to occur by chance
	filesTried  = 10
	filesListed = 3
)

// elsewhere returns the places of old in other files than d, or "".
func elsewhere(files Files, d *document, old string) string {
	var places []string
	for _, real := range holders(files, old) {
		if files.Show(real) == d.name {
			continue
		}
		if place := placeIn(files, real, old); place != "" {
			places = append(places, place)
			if len(places) == filesListed {
				break
			}
		}
	}
	return strings.Join(places, ", ")
}

// holders returns a few files that have the longest line of old.
func holders(files Files, old string) []string {
	line := trim(slices.MaxFunc(strings.Split(old, "\n"), func(a, b string) int { return len(trim(a)) - len(trim(b)) }))
	if len(line) < 3 {
		return nil
	}
	found := files.Containing(line)
	return found[:min(len(found), filesTried)]
}

// placeIn returns the first place of old in a file, or "".
func placeIn(files Files, real, old string) string {
	_, raw, err := files.Open(real)
	if err != nil {
		return ""
	}
	d, _, r := decode(files.Show(real), raw)
	if r != nil {
		return ""
	}
	found := occurrences(d.flat, old, 1)
	if len(found) == 0 {
		found = d.loose(old)
	}
	if len(found) == 0 {
		return ""
	}
	return d.place(d.firstWord(found[0]))
}

// missingFile names the files that a wrong path may have meant: those with the text, or else with a like name.
func missingFile(files Files, d *draft, e Edit) *refusal {
	r := refuse("%s does not exist", d.name)
	old := flatten(e.Old)
	alike := similarPaths(files, d.real)
	var places []string
	for _, real := range alike {
		if place := placeIn(files, real, old); place != "" && len(places) < filesListed {
			places = append(places, place)
		}
	}
	found := strings.Join(places, ", ")
	if found == "" {
		found = elsewhere(files, d.document, old)
	}
	if found != "" {
		r.note("old_string is at %s", found)
		return r.advise("if that is the place, send the edit with that file_path")
	}
	if len(alike) == 0 {
		return r.advise("check the path; an empty old_string creates the file")
	}
	for _, real := range alike[:min(len(alike), filesListed)] {
		places = append(places, files.Show(real))
	}
	return r.advise("did you mean %s? An empty old_string creates a file", strings.Join(places, " or "))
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
