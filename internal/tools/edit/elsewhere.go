package edit

import (
	"cmp"
	"slices"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/words"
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
	help := cmp.Or(didYouMean(files, words.SimilarPaths(real, files.All())), "search_code with a glob lists files")
	return message.Message{Text: files.Show(real) + " does not exist", Help: help}
}

// missingFile is Missing for an edit. The files that have its text come before those with a similar name.
func missingFile(files Files, d *draft, e Edit) *refusal {
	r, old, similar := refuse("%s does not exist", d.name), flatten(e.Old), words.SimilarPaths(d.real, files.All())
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
