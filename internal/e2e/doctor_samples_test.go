package e2e

import "testing"

func TestDoctorTakesNoLanguageFromTestData(t *testing.T) {
	w := newDesk(t, with(shop, "store/testdata/a.py", "", "store/testdata/deep/b.py", "", "test/fixtures/c.rs", "",
		".claude/skills/squiggle-edits/hooks/register.ts", ""))
	w.hasProblems(map[string]string{"squiggle/wired": "squiggle install"})
	w.squiggle(1, "doctor").says("Go", "!Python", "!Rust", "!TypeScript")
}
