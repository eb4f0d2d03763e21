package install

import (
	"runtime"
	"slices"
	"strings"

	"squiggle/internal/host/manifest"
)

// A part is something of squiggle's in a file. Adding it twice is adding it once.
type part interface {
	// name says what it is, in a plan.
	name() string
	add(text string) (string, error)
	// remove leaves what original had, which is the text as it was without squiggle.
	remove(text, original string) (string, error)
	// foreign reports whether the user has put something of their own in its place, which add and remove leave alone.
	foreign(text string) bool
}

// editJSON gives back a text untouched, even an empty one, unless change alters its document.
func editJSON(text string, change func(*document) error) (string, error) {
	d, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	parsed := d.text
	if err := change(d); err != nil || d.text == parsed {
		return text, err
	}
	return d.text, nil
}

// parseOrEmpty is for a text whose faults are reported elsewhere, or do not matter.
func parseOrEmpty(text string) *document {
	d, err := parseJSON(text)
	if err != nil {
		d, _ = parseJSON("")
	}
	return d
}

// hooksPart is one hook for each of a host's events.
type hooksPart struct {
	host    Host
	program string
}

// A wired is a hook in a document, with the group that it is in.
type wired struct {
	Command
	event       string
	group, hook *node
}

func hooksIn(d *document) (list []wired) {
	for _, event := range children(at(d.root, "hooks")) {
		if at(d.root, "hooks", event.name) != event.value {
			continue // a later key overrides it
		}
		for _, group := range children(event.value) {
			for _, hook := range children(at(group.value, "hooks")) {
				list = append(list, wired{decode[Command](hook.value), event.name, group.value, hook.value})
			}
		}
	}
	return list
}

func (w wired) plain() bool {
	_, ok := w.Plain()
	return ok
}

func (hooksPart) name() string { return "the hooks" }

func (p hooksPart) add(text string) (string, error) {
	return editJSON(text, func(d *document) error {
		command := p.host.hookCommand(p.program)
		for _, e := range p.host.Events.Names() {
			groups, err := d.ensure('[', "hooks", e)
			if err != nil {
				return err
			}
			// Last, because Codex knows an approved hook by its position.
			if !slices.ContainsFunc(hooksIn(d), func(w wired) bool { return w.event == e && w.callsHook() }) {
				d.add(groups, "", manifest.JSON(manifest.GroupOf(p.host.Host, e, command.Command, command.Args...)))
			}
		}
		for i := range hooksIn(d) {
			p.update(d, i)
		}
		return nil
	})
}

// update rewrites the hook at an index of hooksIn, if install wrote it and it names another program or cannot run everywhere.
func (p hooksPart) update(d *document, i int) {
	w := hooksIn(d)[i]
	program, plain := w.Plain()
	switch shared := program == hookName || runtime.GOOS == "windows"; {
	case !plain:
		return
	case !serves(program, p.program):
		program = p.program
	case !shared || !strings.HasSuffix(w.Command.Command, unixLenient):
		return
	}
	command := p.host.hookCommand(program)
	if w.Args != nil {
		command.Command = program
	}
	d.replace(at(w.hook, "command"), command.Command)
	if w.Args == nil && command.Args != nil {
		d.add(hooksIn(d)[i].hook, "args", manifest.JSON(command.Args))
	}
}

func (hooksPart) remove(text, original string) (string, error) {
	before := parseOrEmpty(original)
	return editJSON(text, func(d *document) error {
		for {
			list := hooksIn(d)
			i := slices.IndexFunc(list, wired.plain)
			if i < 0 {
				return nil
			}
			if w, hooks := list[i], at(list[i].group, "hooks"); len(children(hooks)) > 1 {
				d.remove(hooks, w.hook)
			} else {
				d.remove(at(d.root, "hooks", w.event), w.group)
				d.prune(before, "hooks", w.event)
			}
		}
	})
}

func (hooksPart) foreign(text string) bool {
	return slices.ContainsFunc(hooksIn(parseOrEmpty(text)), func(w wired) bool { return w.callsHook() && !w.plain() })
}

// serverPart is the server's entry in a JSON file.
type serverPart struct{ server manifest.Server }

const serversKey = "mcpServers"

func serverIn(d *document) *node { return at(d.root, serversKey, manifest.Name) }

func (serverPart) name() string { return "the server" }

func (p serverPart) add(text string) (string, error) {
	return editJSON(text, func(d *document) error {
		servers, err := d.ensure('{', serversKey)
		if err != nil {
			return err
		}
		if entry := serverIn(d); entry == nil {
			d.add(servers, manifest.Name, manifest.JSON(p.server))
		} else if has := decode[Command](entry); has.servesUs() && !serves(has.Command, p.server.Command) {
			d.replace(at(entry, "command"), p.server.Command)
		}
		return nil
	})
}

func (serverPart) remove(text, original string) (string, error) {
	return editJSON(text, func(d *document) error {
		if decode[Command](serverIn(d)).servesUs() {
			d.remove(at(d.root, serversKey), serverIn(d))
			d.prune(parseOrEmpty(original), serversKey)
		}
		return nil
	})
}

func (serverPart) foreign(text string) bool {
	entry := serverIn(parseOrEmpty(text))
	return entry != nil && !decode[Command](entry).servesUs()
}

// filePart is a whole file, such as a skill.
type filePart struct {
	what, text string
	// written is the digest of what install last put there, which may be an older version.
	written string
}

func (p filePart) name() string { return p.what }

func (p filePart) foreign(text string) bool {
	return text != "" && !p.same(text) && digest(text) != p.written
}

// same allows for git, which may check the file out with other line ends.
func (p filePart) same(text string) bool { return strings.ReplaceAll(text, "\r\n", "\n") == p.text }

func (p filePart) add(text string) (string, error) {
	if p.foreign(text) || p.same(text) {
		return text, nil
	}
	return p.text, nil
}

func (p filePart) remove(text, _ string) (string, error) {
	if p.foreign(text) {
		return text, nil
	}
	return "", nil
}
