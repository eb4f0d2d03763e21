package config

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"squiggle/internal/fspath"
	"squiggle/internal/workspace/atomicwrite"
)

// A Grant is something in a project's file that waits for the user's approval.
type Grant struct {
	// Kind is "checker", "server" or "verify", which have Argv; or "disable", "allow reading", "turn off guard rule" or "limit".
	Kind string   `json:"kind"`
	Name string   `json:"name"`
	Argv []string `json:"argv,omitempty"`
	// With has the other keys of a checker or server that alter what its command does.
	With []string `json:"with,omitempty"`
	// Network is set if the command may reach the network.
	Network bool `json:"network,omitempty"`
}

// String shows a grant exactly, in ASCII, so that nothing in it can hide or pass for something else.
func (g Grant) String() string {
	text := g.Kind + " " + strconv.QuoteToASCII(g.Name)
	if g.Argv == nil {
		return text
	}
	text += " runs " + listOf(g.Argv)
	if g.With != nil {
		text += " with " + listOf(g.With)
	}
	if g.Network {
		text += " with the network"
	}
	return text
}

// A Review is what trusting a workspace would approve, as its file stood when the review was made.
type Review struct {
	Root string
	// Trusted is set if the workspace has been trusted before, and Approved are the grants that still stand.
	Trusted           bool
	Approved, Waiting []Grant
	Problems          []string
}

// NewReview reads what a workspace's file asks for.
func NewReview(root string) Review {
	project, trust := parse(readProject(root)), parseTrust(readTrust(root))
	r := Review{Root: root, Trusted: trust.Trusted, Problems: project.sentences()}
	for _, g := range project.grants() {
		if trust.allows(g) {
			r.Approved = append(r.Approved, g)
		} else {
			r.Waiting = append(r.Waiting, g)
		}
	}
	return r
}

func (f *file) grants() (list []Grant) {
	for _, c := range f.checkers {
		list = append(list, c.grant())
	}
	for _, s := range f.servers {
		list = append(list, s.grant())
	}
	for _, v := range f.verify {
		list = append(list, v.grant())
	}
	base := merge(inputs{user: readInput(UserFile(), UserFile())})
	for _, c := range f.choices {
		if c.loosens(base) {
			list = append(list, c.Grant)
		}
	}
	return list
}

// Approve trusts the workspace with the review's grants and no others, whatever its file says by now.
func (r Review) Approve() error {
	return writeTrust(record{r.Root, true, slices.Concat(r.Approved, r.Waiting)})
}

// Revoke withdraws all trust from a workspace, including what it would inherit.
func Revoke(root string) error { return writeTrust(record{Root: root}) }

// A record is the stored trust of one workspace.
type record struct {
	Root    string  `json:"root"`
	Trusted bool    `json:"trusted"`
	Grants  []Grant `json:"grants,omitempty"`
}

// allows looks at a command's words and not at its name, which is only a label.
func (r record) allows(g Grant) bool {
	return slices.ContainsFunc(r.Grants, func(approved Grant) bool {
		return approved.Kind == g.Kind && slices.Equal(approved.Argv, g.Argv) && (g.Argv != nil || approved.Name == g.Name) &&
			slices.Equal(approved.With, g.With) && (approved.Network || !g.Network)
	})
}

// trustFile has the version of the record's format in its folder's name.
// It is apart from the workspace's other state, which can be thrown away.
func trustFile(root string) string {
	return filepath.Join(fspath.State(), "trust.1", filepath.Base(fspath.StateOf(root))+".json")
}

// readTrust gives the text of a workspace's record. A linked worktree with none has its main worktree's.
func readTrust(root string) string {
	text, err := os.ReadFile(trustFile(root))
	if errors.Is(err, os.ErrNotExist) {
		// Any folder can claim to be linked, so the repository must name it in return.
		if main := fspath.MainCheckout(root); main != "" && slices.Contains(fspath.Worktrees(main), root) {
			text, _ = os.ReadFile(trustFile(main))
		}
	}
	return string(text)
}

// parseTrust takes a damaged record for no trust.
func parseTrust(text string) (r record) {
	if json.Unmarshal([]byte(text), &r) != nil {
		return record{}
	}
	return r
}

func writeTrust(r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return atomicwrite.Replace(trustFile(r.Root), append(data, '\n'))
}

// A choice is a setting that may loosen a check. If it does, and is a project's, it waits for trust.
type choice struct {
	Grant
	line int
	// waiting starts the sentence that says so.
	waiting string
	loosens func(*Settings) bool
	apply   func(*Settings)
}

func (f *file) choose(c choice) {
	if !slices.ContainsFunc(f.choices, func(other choice) bool { return other.Kind == c.Kind && other.Name == c.Name }) {
		f.choices = append(f.choices, c)
	}
}

// exempt chooses to add an item to one of the settings' lists, each of which loosens a check.
func (f *file) exempt(g Grant, line int, waiting, item string, list func(*Settings) *[]string) {
	lacks := func(s *Settings) bool { return !slices.Contains(*list(s), item) }
	f.choose(choice{g, line, strconv.Quote(g.Name) + " " + waiting, lacks, func(s *Settings) {
		if lacks(s) {
			*list(s) = append(*list(s), item)
		}
	}})
}
