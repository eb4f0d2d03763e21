package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/host/manifest"
	"squiggle/skills"
)

// A target is a file with all the parts that squiggle can have in it, and those that were asked for.
type target struct {
	path       string
	all, asked []part
	whole      bool // the file is squiggle's, and no settings
}

func (p *Plan) targets(h Host) (list []target) {
	add := func(path string, asked bool, part part) {
		if len(list) == 0 || list[len(list)-1].path != path {
			list = append(list, target{path: path})
		}
		t := &list[len(list)-1]
		_, t.whole = part.(filePart)
		t.all = append(t.all, part)
		if asked {
			t.asked = append(t.asked, part)
		}
	}
	addFile := func(path, what, text string, asked bool) {
		add(path, asked, filePart{what, text, p.record.Files[fspath.Real(path)].Written})
	}
	if path := h.hooksPath(p.Project); isScript(path) {
		addFile(path, "the hooks", manifest.HooksScript(p.Programs.Hook), p.Only != Server)
	} else {
		add(path, p.Only != Server, hooksPart{h, p.Programs.Hook})
	}
	switch path := h.serversPath(p.Project); {
	case isScript(path):
		addFile(path, "the server", manifest.ServerScript(p.Programs.Server), p.Only != Hooks)
	case isTOML(path):
		add(path, p.Only != Hooks, tomlServerPart{manifest.ServerOf(h.Host, p.Programs.Server)})
	default:
		add(path, p.Only != Hooks, serverPart{manifest.ServerOf(h.Host, p.Programs.Server)})
	}
	whole := func(name, what, text string, asked bool) {
		addFile(filepath.Join(h.skillsPath(p.Project), filepath.FromSlash(name)), what, text, asked)
	}
	withSkills := p.Only == "" && !p.skillsAreShared(h)
	names, _ := fs.Glob(skills.FS, "*/SKILL.md")
	for _, name := range names {
		text, _ := skills.FS.ReadFile(name)
		// Outside a plugin a skill has no namespace, and "review" would stand in the way of a host's own.
		bare, own := path.Dir(name), path.Dir(name)
		if !strings.HasPrefix(bare, manifest.Name) {
			own = manifest.Name + "-" + bare
		}
		whole(own+"/SKILL.md", "the skills", strings.Replace(string(text), "name: "+bare, "name: "+own, 1), withSkills)
	}
	if h.Wiring.TakesModules {
		files := manifest.EditFixer(p.Programs.Hook)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			whole(path.Join(manifest.EditFixerName, name), "the plugin that fixes Edit calls", string(files[name]), p.Only != Server)
		}
	}
	// What an earlier version wrote, and this one has no use for. Through a link, Claude Code's plugin may be there too.
	folder := fspath.Real(h.skillsPath(p.Project))
	for name, e := range p.record.Files {
		listed := slices.ContainsFunc(list, func(t target) bool { return fspath.Real(t.path) == name })
		fixers := !h.Wiring.TakesModules && fspath.Within(name, filepath.Join(folder, manifest.EditFixerName))
		if !listed && !fixers && withSkills && fspath.Within(name, folder) {
			add(name, true, filePart{what: "an earlier version's files", written: e.Written})
		}
	}
	return slices.DeleteFunc(list, func(t target) bool { return len(t.asked) == 0 })
}

// skillsAreShared reports whether a host that is being unwired has, by a link, the folder of skills of one that stays wired.
func (p *Plan) skillsAreShared(h Host) bool {
	return p.Remove && len(p.Hosts) > 0 && slices.ContainsFunc(Hosts(), func(other Host) bool {
		_, wired := p.record.Files[fspath.Real(other.hooksPath(p.Project))]
		return wired && !slices.Contains(p.Hosts, other.Name) && fspath.Real(other.skillsPath(p.Project)) == fspath.Real(h.skillsPath(p.Project))
	})
}

var errReadOnly = errors.New("is read-only")

// plan works out the change to one file, and what the record will then say of it.
func (p *Plan) plan(h Host, t target) error {
	f, err := readFile(t.path)
	if p.Remove && errors.Is(err, errDeadLink) {
		return nil
	}
	if err != nil || slices.ContainsFunc(p.changes, func(c change) bool { return t.whole && c.real == f.real }) {
		return err // hosts can share one folder of skills, by a link
	}
	if p.Remove && !strings.Contains(f.text, serverName) && !t.whole {
		return nil // so that a broken file of a host that was never wired is in nobody's way
	}
	e, recorded := p.record.Files[f.real]
	c := change{file: f, host: h, after: f.text, whole: t.whole, unrecorded: !recorded}
	for _, part := range t.asked {
		text := c.after
		if p.Remove {
			c.after, err = part.remove(text, e.Original)
		} else {
			c.after, err = part.add(text)
		}
		if err != nil {
			return f.locate(err)
		}
		if c.after != text {
			c.parts = append(c.parts, part.name())
		}
		if t.whole && part.foreign(text) {
			p.Notes = append(p.Notes, Show(f.path)+" has a text of your own, and stays as it is")
		} else if part.foreign(text) {
			p.Notes = append(p.Notes, fmt.Sprintf("%s has your own form of %s, which stays as it is", Show(f.path), part.name()))
		}
	}
	if t.path == h.hooksPath(p.Project) && !p.Remove {
		if err := h.rejects(f); err != nil {
			p.Steps = append(p.Steps, "fix "+err.Error())
		}
	}
	if c.after == f.text {
		return nil
	}
	if h.Wiring.OwnsServers && t.path == h.serversPath("") && onPath(h.Name) && !recorded {
		c.commands = h.serverCommands(f.text, c.after)
	} else if readOnly := f.exists && f.mode&0o200 == 0; readOnly && !p.DryRun {
		return fmt.Errorf("%s %w", Show(f.path), errReadOnly)
	} else {
		if readOnly {
			p.Notes = append(p.Notes, Show(f.path)+" is read-only, so you would have to change it yourself")
		}
		p.remember(&c, t)
	}
	p.changes = append(p.changes, c)
	return nil
}

// remember updates the record. If the change leaves nothing of squiggle's, it restores the original text or deletes the file.
func (p *Plan) remember(c *change, t target) {
	e, recorded := p.record.Files[c.real]
	without := func(text string) string {
		for _, part := range t.all {
			if less, err := part.remove(text, e.Original); err == nil {
				text = less
			}
		}
		return text
	}
	if !recorded || e.Written != digest(c.text) {
		e.Original = without(c.text)
	}
	empty := slices.Contains([]string{"", "{}"}, strings.TrimSpace(e.Original))
	e.Created = !c.exists || empty && (e.Created || !recorded && e.Original != c.text)
	if without(c.after) != c.after {
		e.Written = digest(c.after)
		p.record.Files[c.real] = e
		p.record.Folders = append(p.record.Folders, missingFolders(c.real)...)
		return
	}
	_, err := os.Readlink(c.path)
	c.after, c.delete = e.Original, e.Created && err != nil
	delete(p.record.Files, c.real)
}

// serverCommands make a change to the user's server, for a host that rewrites that file all the time, under a lock of its own.
func (h Host) serverCommands(before, after string) (list [][]string) {
	if serverIn(parseOrEmpty(before)) != nil {
		list = append(list, []string{h.Name, "mcp", "remove", "--scope", "user", serverName})
	}
	if entry := serverIn(parseOrEmpty(after)); entry != nil {
		list = append(list, []string{h.Name, "mcp", "add-json", "--scope", "user", serverName, string(standard(entry))})
	}
	return list
}
