package edit

import (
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
	var places []string
	for _, real := range holders[:min(len(holders), filesTried)] {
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
	m := message.Message{Text: files.Show(real) + " does not exist", Help: "check the path; search_code with a glob lists files"}
	similar := words.SimilarPaths(real, files.All())
	var names []string
	for _, other := range similar[:min(len(similar), filesListed)] {
		names = append(names, files.Show(other))
	}
	if names != nil {
		m.Help = "did you mean " + strings.Join(names, " or ") + "?"
	}
	return m
}

// missingFile is Missing for an edit.
func missingFile(files Files, d *draft, e Edit) *refusal {
	r := &refusal{Message: Missing(files, d.real)}
	if found := elsewhere(files, d.document, flatten(e.Old)); found != "" {
		r.note("old_string is at %s", found)
	} else {
		r.note("an empty old_string creates a file")
	}
	return r
}
