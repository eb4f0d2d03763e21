package e2e

import (
	"os"
	"regexp"
	"slices"
)

// This file keeps TestAttribution away from the sequences in which squiggle is known to differ from the reference.
// SQUIGGLE_GAPS=1 plays them too. Delete a condition once its gap is closed.

var (
	playGaps    = os.Getenv("SQUIGGLE_GAPS") != ""
	nameRemoved = regexp.MustCompile(`^// removed (\w+)$`)
)

// A fileText is one version of a file.
type fileText struct{ path, text string }

func (a *author) isAgent() bool { return a != nil && a.host != nil }

// gapOnReturn reports whether git would bring back an error in a file that someone other than its author wrote last.
// squiggle knows an agent's work by whole texts, so it then misses that agent's error, or blames it for another's.
func (s *scenario) gapOnReturn(from, to sources) bool {
	errors, removed := to.errors(), to.find(nameRemoved)
	for _, name := range to.errorsNotIn(from) {
		for _, at := range []sourceLine{errors[name], removed[name]} {
			writer, owner := s.writers[fileText{at.path, to[at.path]}], s.authors[name]
			if from[at.path] != to[at.path] && writer != owner && (writer.isAgent() || owner.isAgent()) {
				return !playGaps
			}
		}
	}
	return false
}

// gapInStash reports whether an agent would stash or pop another agent's error, which is then nobody's,
// or an uncertain one, which is then its own.
func (s *scenario) gapInStash(by *author, without, with sources) bool {
	for _, name := range with.errorsNotIn(without) {
		owner := s.authors[name]
		if by.isAgent() && (owner.isAgent() && owner != by || slices.Contains(s.uncertain, name)) {
			return !playGaps
		}
	}
	return false
}

// gapOnRestart reports whether someone has changed a file with an agent's error since that agent's last report.
// The next daemon no longer knows the text that the error's position is in, so it loses a moved error, or takes another for it.
func (s *scenario) gapOnRestart() bool {
	for _, a := range s.cast {
		for name, at := range a.seen.errors() {
			if s.authors[name] == a && a.seen[at.path] != s.files[at.path] {
				return !playGaps
			}
		}
	}
	return false
}
