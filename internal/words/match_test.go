package words

import "testing"

func TestDistance(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{{"", "abc", 3}, {"same", "same", 0}, {"kitten", "sitting", 3}, {"form", "from", 1}, {"café", "cafe", 1}} {
		if there, back := Distance(c.a, c.b), Distance(c.b, c.a); there != c.want || back != c.want {
			t.Errorf("%q and %q: got %d and %d, want %d", c.a, c.b, there, back, c.want)
		}
	}
}
