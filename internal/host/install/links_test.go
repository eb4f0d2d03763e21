package install

import (
	"os"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

func (d desk) link(target, name string) {
	testenv.Symlink(d, d.path(target), d.path(name))
}

func TestHostsShareAFolderOfSkills(t *testing.T) {
	d := newDesk(t, map[string]string{"skills/.keep": "", ".claude/.keep": "", ".codex/.keep": ""})
	d.link("skills", ".claude/skills")
	d.link("skills", ".codex/skills")
	before := d.files()
	d.do(Options{Hosts: []string{claude.Name}})
	claudeAlone := d.files()
	d.do(Options{Hosts: []string{codex.Name}})
	if !d.do(Options{Hosts: []string{claude.Name, codex.Name}}).Empty() {
		t.Error("wiring Codex took something of Claude Code's")
	}
	if d.do(Options{Hosts: []string{codex.Name}, Remove: true}).Last() {
		t.Error("Claude Code is still wired")
	}
	d.is(claudeAlone)
	if !d.do(Options{Hosts: []string{claude.Name}, Remove: true}).Last() {
		t.Error("nothing is wired")
	}
	d.is(before)
}

func TestADeadLinkIsNamedAndDoesNotStopUninstall(t *testing.T) {
	for _, name := range []string{".gemini/settings.json", ".gemini/skills"} {
		d := newDesk(t, map[string]string{".gemini/.keep": ""})
		d.link("gone", name)
		before := d.files()
		if _, err := NewPlan(Options{Programs: programs}); err == nil || !strings.Contains(err.Error(), name+" is a link to nothing") {
			t.Errorf("%s: %v", name, err)
		}
		d.do(Options{Hosts: []string{codex.Name}})
		d.do(Options{Remove: true})
		d.is(before)
	}
}

func TestADryRunShowsWhatAReadOnlyFileNeeds(t *testing.T) {
	d := newDesk(t, map[string]string{".gemini/settings.json": "{}\n"})
	d.must(os.Chmod(d.path(".gemini/settings.json"), 0o444))
	p, err := NewPlan(Options{Programs: programs, DryRun: true})
	d.must(err)
	var shown strings.Builder
	if p.Describe(&shown, true); !strings.Contains(shown.String(), `"AfterTool"`) || !strings.Contains(shown.String(), "is read-only") {
		t.Error(shown.String())
	}
}
