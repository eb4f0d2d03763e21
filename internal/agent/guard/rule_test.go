package guard

import (
	"strings"
	"testing"
)

func TestDefaultRules(t *testing.T) {
	w := newWorld(t, "data")
	for _, e := range examples(t, "rules") {
		w.expect(e)
	}
}

func TestDefaultRulesCanBeFoundByProgram(t *testing.T) {
	for name := range defaults() {
		if strings.ContainsAny(name, "*/={") {
			t.Errorf("no program is named %q", name)
		}
	}
}

func BenchmarkLoadDefaultRules(b *testing.B) {
	for b.Loop() {
		loadDefaults()
	}
}
