package lint

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
)

// A fakeRechecker finds, when it checks again, that the errors in files named old* were there before, and none in those named gone*.
type fakeRechecker struct {
	fakeChecker
	rounds []string
}

func (*fakeRechecker) Unsteady(_ Tree, list []Diagnostic) []Diagnostic { return list }

func (c *fakeRechecker) Recheck(_ context.Context, _, _ Tree, found []Diagnostic) (old, now Result, _ error) {
	var files []string
	for _, d := range found {
		files = append(files, d.Path)
		switch {
		case strings.HasPrefix(d.Path, "skipped"):
			now.Skipped = append(now.Skipped, Skip{Path: d.Path})
		case strings.HasPrefix(d.Path, "old"):
			old.Diagnostics, now.Diagnostics = append(old.Diagnostics, d), append(now.Diagnostics, d)
		case !strings.HasPrefix(d.Path, "gone"):
			now.Diagnostics = append(now.Diagnostics, d)
		}
	}
	c.rounds = append(c.rounds, strings.Join(files, " "))
	return old, now, nil
}

func TestARecheckTakesEachMessageAndMoreOnlyIfItRefutesOne(t *testing.T) {
	for _, c := range []struct {
		users  fakeTree
		want   string
		rounds []string
	}{
		{fakeTree{"a": "use:x", "b": "use:x", "skipped": "use:y"}, "a:1 use:x, b:1 use:x, skipped:1 use:y", []string{"a skipped"}},
		{fakeTree{"a": "use:x", "b": "use:x", "old1": "use:y", "old2": "use:y"}, "a:1 use:x, b:1 use:x", []string{"a old1", "b old2"}},
		{fakeTree{"gone": "use:x"}, "", []string{"gone"}},
	} {
		before, checker := fakeTree{"defs": "def:x def:y"}, &fakeRechecker{}
		maps.Copy(before, c.users)
		out, err := Compare(t.Context(), checker, changeOf(before, c.users))
		if got := describe(out.New); err != nil || got != c.want || !slices.Equal(checker.rounds, c.rounds) {
			t.Errorf("%v: got %q (%v) after the rounds %q", c.users, got, err, checker.rounds)
		}
	}
}
