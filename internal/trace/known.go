package trace

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/access"
	"squiggle/internal/redact"
	"squiggle/internal/workspace"
)

// known is what the workspace's secret files hold, and the secrets that records have had. It is only ever in
// memory. With it, such text is withheld even where no name gives it away, as after `cat "$file"` or `echo $DB_PASSWORD`.
type known struct {
	snapshot *workspace.Snapshot
	policy   *access.Policy
	versions map[uint64]bool // of the files that have been read

	lines    map[string]bool
	values   map[string]bool
	replacer *strings.Replacer // of the values; nil until it is needed
}

// The bounds on what is known.
const (
	maxSecretFile  = 256 << 10
	maxKnownLines  = 50_000
	maxKnownValues = 5_000
	shortestKnown  = 8 // bytes
)

// Denied source code shares most of its lines with the rest, so it is known by name alone.
var sourceExtensions = strings.Fields(".go .js .jsx .mjs .cjs .ts .tsx .py .rs .c .h .cc .cpp .java .kt .rb .php .cs .swift .md .html .css")

// learn reads the secret files that are new in a snapshot. What a file held earlier stays known.
func (k *known) learn(now *workspace.Snapshot, s screen) {
	if k.versions == nil {
		k.versions, k.lines, k.values = map[uint64]bool{}, map[string]bool{}, map[string]bool{}
	}
	folders := now.Folders()
	if k.snapshot != nil && k.policy == s.policy {
		folders, _ = now.Unlike(k.snapshot)
	}
	k.policy, k.snapshot = s.policy, now
	for _, folder := range folders {
		for _, f := range now.List(folder) {
			if !slices.Contains(sourceExtensions, path.Ext(f.Path)) && s.secret(f.Path) {
				k.read(s.root, now.File(f.Path))
			}
		}
	}
}

func (k *known) read(root string, f *workspace.File) {
	if f == nil || k.versions[f.Version] || f.Size > maxSecretFile || len(k.lines) > maxKnownLines {
		return
	}
	k.versions[f.Version] = true
	text, omitted := textOf(f)
	if omitted == Lost { // it was written again before the record's turn came, and likely holds much the same
		text = presentText(filepath.Join(root, f.Path))
	}
	// Where credentials make a file secret, its other lines are those of any such file.
	credentials, secrets := k.policy.Credentials(filepath.Join(root, f.Path), text), redact.Secrets(text)
	secrets = append(secrets, credentials...)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		inLine := func(secret string) bool { return strings.Contains(line, secret) }
		if len(line) >= shortestKnown && (len(credentials) == 0 || slices.ContainsFunc(secrets, inLine)) {
			k.lines[line] = true
		}
	}
	k.remember(secrets)
}

// presentText gives what a secret file holds on disk, or "".
func presentText(name string) string {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSecretFile {
		return ""
	}
	text, _ := os.ReadFile(name) // what cannot be read cannot be known
	return string(text)
}

func (k *known) remember(secrets []string) {
	for _, value := range secrets {
		// A password such as "postgres" is also an ordinary word.
		distinctive := len(value) >= 20 || len(value) >= shortestKnown && strings.ContainsAny(value, "0123456789")
		if distinctive && !k.values[value] && len(k.values) < maxKnownValues {
			k.values[value], k.replacer = true, nil
		}
	}
}

// hide takes the known secrets out of a text.
func (k *known) hide(text string) string {
	if len(k.values) == 0 {
		return text
	}
	if k.replacer == nil {
		var pairs []string
		for _, value := range slices.SortedFunc(maps.Keys(k.values), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
			pairs = append(pairs, value, redact.Mark)
		}
		k.replacer = strings.NewReplacer(pairs...)
	}
	return k.replacer.Replace(text)
}

// hasLine reports whether a line of output is one of a secret file, perhaps after a line number or a diff's mark.
func (k *known) hasLine(line string) bool {
	line = strings.TrimSpace(line)
	return k.lines[line] || k.lines[strings.TrimLeft(line, "0123456789:+-<>→| \t")]
}

// isCopy reports whether nearly all of a file's lines are those of secret files.
func (k *known) isCopy(f *workspace.File) bool {
	if len(k.lines) == 0 || f == nil || f.Size > maxSecretFile {
		return false
	}
	text, _ := textOf(f)
	all, secret := 0, 0
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if k.lines[line] {
			secret++
		}
		if len(line) >= shortestKnown {
			all++
		}
	}
	return secret > 0 && 5*secret >= 4*all
}
