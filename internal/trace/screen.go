package trace

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"squiggle/internal/access"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/redact"
	"squiggle/internal/workspace"
)

// withheld stands for text of a secret file.
const withheld = "[withheld]"

// maxTold is above the budget of any answer but the reading of a large file.
const maxTold = 64 << 10

// A screen keeps secrets, and the text of secret and denied files, out of records.
type screen struct {
	root   string
	policy *access.Policy
	known  *known
}

// A Screen takes secrets out of texts that are stored outside a trace, as they are taken out of one. It is safe for concurrent use.
type Screen struct {
	mu    sync.Mutex
	known known
}

// Text screens a prompt or, if it has a folder, a command.
func (s *Screen) Text(now *workspace.Snapshot, policy *access.Policy, text, dir string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	inner := screen{root: now.Root(), policy: policy, known: &s.known}
	s.known.learn(now, inner)
	if dir != "" {
		return inner.command(text, dir)
	}
	return inner.text(text)
}

// text takes the secrets out of a text, line for line.
func (s screen) text(text string) string {
	text = s.known.hide(text)
	clean := redact.Text(text)
	if clean == text {
		return text
	}
	s.known.remember(redact.Secrets(text))
	return s.known.hide(clean)
}

// name gives an absolute path as a record has it.
func (s screen) name(path string) string {
	if rel, ok := fspath.Rel(s.root, path); ok {
		return rel
	}
	return path
}

// secret reports whether a file, as a record names it, may not be quoted.
func (s screen) secret(name string) bool {
	if filepath.IsAbs(name) {
		return s.policy.NameMarks(name).Secret != nil
	}
	return name != "." && s.policy.Hidden(name)
}

// secretVersion reports whether one version of a file, which may be nil, may not be quoted.
func (s screen) secretVersion(f *workspace.File) bool {
	return f != nil && (s.policy.HiddenWith(f.Path, f.Text) || s.known.isCopy(f))
}

// givesCredential reports whether some part of a command or of a tool's input would make a file secret.
// A call is recorded before it has written the file.
func (s screen) givesCredential(path, text string) bool {
	if !access.MayBeSecret(s.name(path)) {
		return false
	}
	text = strings.ReplaceAll(text, `\n`, "\n") // as printf reads it
	parts := []string{text}
	for _, mark := range []string{`'`, `"`, ">"} {
		parts = append(parts, strings.SplitN(text, mark, maxWords)...)
	}
	return slices.ContainsFunc(parts, func(part string) bool { return len(s.policy.Credentials(path, part)) > 0 })
}

// leadsToSecret is secret for an absolute path that may be a link.
func (s screen) leadsToSecret(path string) bool {
	return s.secret(s.name(path)) || s.secret(s.name(fspath.Real(path)))
}

func (s screen) request(r Record) Record {
	r.Calls = slices.Clone(r.Calls)
	for i := range r.Calls {
		r.Calls[i] = s.call(r.Calls[i], r.Cwd)
	}
	if r.Kind == Mend && s.leadsToSecret(r.Name) || slices.ContainsFunc(r.Calls, r.quotesSecretFile) {
		r.withholdQuotes()
	}
	r.Text, r.Name = s.text(r.Text), s.name(r.Name)
	// A secret that one part of a message names is hidden in the earlier parts too.
	s.known.remember(redact.Secrets(slices.Concat(r.Messages.Told, r.Messages.User, r.Messages.Reason).Plain()))
	r.RewriteReply(func(text string) string {
		if r.Kind == Tool {
			text = s.output(text, r.Cwd)
		}
		if len(text) > maxTold {
			text = strings.ToValidUTF8(text[:maxTold], "") + "\n[" + strconv.Itoa(len(text)-maxTold) + " bytes left out]"
		}
		return s.quoted(text, r.Cwd)
	})
	if r.Cwd == s.root {
		r.Cwd = ""
	}
	return r
}

// quotesSecretFile reports whether the reply to a call may quote a secret file.
// A reply quotes a file only as a tool's result, or to explain an edit that missed or would miss.
func (r Record) quotesSecretFile(c Call) bool {
	edits := c.Reach == namedFiles
	return c.Withheld && (c.Missed || edits && (c.Failed || r.Kind == BeforeCall) || r.Kind == Tool && c.Tool != "run_checks")
}

// withholdQuotes leaves of a reply only the first line of its reason, the code of its first message, and what the user was told.
func (r *Record) withholdQuotes() {
	m := &r.Messages
	if r.Told != "" {
		r.Told = withheld
	}
	if len(m.Told) > 0 {
		m.Told = message.List{{Code: m.Told[0].Code, Text: withheld}}
	}
	if fact, _, more := strings.Cut(m.Reason.Plain(), "\n"); more {
		m.Reason = message.List{{Code: m.Reason[0].Code, Text: fact + "\n" + withheld}}
	}
}

func (s screen) remarks(list []Record) []Record {
	for i, r := range list {
		if (r.Kind == Loop || r.Kind == Silenced) && s.secret(s.name(r.Name)) {
			r.Text = withheld
		}
		list[i].Name, list[i].Text = s.quoted(s.name(r.Name), s.root), s.quoted(r.Text, s.root)
	}
	return list
}

func (s screen) squiggles(list []Current) []Current {
	for i := range list {
		c := &list[i]
		c.Message, c.Help = s.text(c.Message), s.text(c.Help)
		if s.secret(c.Path) {
			c.Message, c.Help = withheld, ""
		}
	}
	return list
}

func (s screen) call(c Call, cwd string) Call {
	if c.Dir != "" {
		cwd = resolve(cwd, c.Dir)
	}
	c.Withheld = len(s.secretsIn(c.Command, cwd)) > 0 || slices.ContainsFunc(c.Paths, func(path string) bool {
		return s.leadsToSecret(path) || s.givesCredential(path, stringsOf(c.Input))
	})
	if c.Command == "" && (len(c.Paths) == 0 || strings.HasPrefix(c.Tool, "mcp_")) { // a tool that we do not know
		c.Withheld = c.Withheld || slices.ContainsFunc(strings.Split(c.Input, `"`), func(word string) bool {
			return !strings.ContainsAny(word, " \\") && len(s.secretsIn(word, cwd)) > 0
		})
	}
	paths := make([]string, len(c.Paths))
	for i, path := range c.Paths {
		paths[i] = s.name(path)
	}
	c.Paths, c.Command = paths, s.command(c.Command, cwd)
	if c.Withheld {
		c.Input, c.Output = "", ""
	}
	c.Input, c.Output = s.json(c.Input), s.output(c.Output, cwd)
	return c
}

// output takes out of a program's output what it says is from a secret file: matches of a search, and parts of a diff.
// It also takes out the lines that it knows are, and colour codes, which would hide them.
func (s screen) output(text, cwd string) string {
	var out strings.Builder
	known := map[string]bool{}
	isSecret := func(name string) bool {
		secret, ok := known[name]
		if !ok && len(name) < 1024 && !strings.Contains(name, "  ") {
			secret = name != "" && (s.secret(s.name(resolve(cwd, name))) && len(files(resolve(cwd, name))) > 0)
			known[name] = secret
		}
		return secret
	}
	inDiff := false
	for line := range strings.Lines(redact.Plain(text)) {
		name, _, found := strings.Cut(line, ":")
		_, diffed, isHeader := strings.Cut(strings.TrimSpace(line), " b/")
		switch {
		case isHeader && strings.HasPrefix(line, "diff --git "):
			inDiff = s.secret(diffed) || access.MayBeSecret(diffed) && s.givesCredential(resolve(s.root, diffed), unmarked(text))
			if inDiff {
				line += withheld + "\n"
			}
		case inDiff:
			continue
		case found && isSecret(name):
			line = name + ":" + withheld + "\n"
		case s.known.hasLine(line):
			line = withheld + "\n"
		}
		out.WriteString(line)
	}
	return s.text(out.String())
}

// unmarked takes the first column off a diff.
func unmarked(diff string) string { return strings.NewReplacer("\n+", "\n", "\n-", "\n").Replace(diff) }

// stringsOf gives the strings of a JSON text, a line or more for each, as far as the text goes.
func stringsOf(text string) string {
	var out strings.Builder
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.Token()
		if err != nil {
			return out.String()
		}
		if value, ok := token.(string); ok {
			out.WriteString(value + "\n")
		}
	}
}

// json takes the secrets out of each string of a JSON text, as the string reads without its escapes, and then out of the whole.
func (s screen) json(text string) string {
	var out strings.Builder
	for {
		start := strings.IndexByte(text, '"')
		end := start + 1
		for ; end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		if start < 0 || end >= len(text) {
			return s.text(out.String() + text)
		}
		literal := text[start : end+1]
		var plain string
		if strings.Contains(literal, `\`) && json.Unmarshal([]byte(literal), &plain) == nil {
			if clean := s.text(plain); clean != plain {
				literal = encoded(clean)
			}
		}
		out.WriteString(text[:start] + literal)
		text = text[end+1:]
	}
}
