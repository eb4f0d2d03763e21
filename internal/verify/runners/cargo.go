package runners

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// Cargo is cargo test. A suite is a test program.
var Cargo = &Runner{
	Name: "cargo test", Affected: affectedCargo, KeepGoing: "--no-fail-fast", SplitName: splitPath, Whole: "--workspace",
	CopyEnv:   []string{"CARGO_TARGET_DIR=" + Kept, "CARGO_BUILD_BUILD_DIR=" + Kept, "RUSTC_WRAPPER="}, // a wrapper cannot reach its server
	passed:    lazy.Regexp(`^test (.+?)(?: ?\(line \d+\).*| - should panic)? \.\.\. ok$`),
	tally:     lazy.Regexp(`^test result: `),
	building:  lazy.Regexp(`^ +Compiling `),
	newReader: func(r *recorder) lineReader { return &cargoReader{recorder: r} },
	progress:  lazy.Regexp(`^(?:test result: | +(?:Running|Compiling|Doc-tests) )`),
	Narrow: func(args, _, names []string) []string {
		if !areIdentifiers(names) || slices.Contains(args, "--") {
			return nil
		}
		return slices.Concat(args, []string{"--"}, names)
	},
}

// cargoMetadata is what cargo says of a workspace's own crates.
type cargoMetadata struct {
	Root     string `json:"workspace_root"`
	Packages []struct {
		Name         string
		Manifest     string `json:"manifest_path"`
		Dependencies []struct{ Path string }
	}
}

var rustTest = lazy.Regexp(`#\[.*test|//[/!] *` + "```|doc = ")

// affectedCargo runs the tests of the crates that hold a change, and of those that depend on them.
func affectedCargo(ctx context.Context, p Project, changed []string) (runs []Selection) {
	touched := map[string]bool{} // folders with a Cargo.toml
	for _, name := range changed {
		if manifest, ok := lint.Nearest(p.Tree, path.Dir(name), "Cargo.toml"); ok {
			dir := path.Dir(manifest.Path)
			first, _, _ := strings.Cut(under(dir, name)[2:], "/")
			if path.Ext(name) == ".rs" || slices.Contains([]string{"Cargo.toml", "Cargo.lock", "src", "tests"}, first) {
				touched[dir] = true
			}
		}
	}
	if len(touched) == 0 || len(p.containing(p.files(lang.Rust), rustTest())) == 0 {
		return nil
	}
	covered := map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(touched)) {
		if covered[dir] {
			continue
		}
		var meta cargoMetadata
		answer, err := p.ask(ctx, dir, "cargo", "metadata", "--no-deps", "--offline", "--format-version=1")
		if err != nil || answer.Decode(&meta) != nil {
			runs = append(runs, Selection{Dir: dir, Argv: []string{"cargo", "test"}}) // which will say what is wrong
			continue
		}
		root, inside := fspath.Rel(p.Tree.Root(), meta.Root)
		if !inside {
			root = dir
		}
		covered[root] = true
		crates, users := map[string]string{}, map[string][]string{}
		for _, crate := range meta.Packages {
			if at, ok := fspath.Rel(p.Tree.Root(), filepath.Dir(crate.Manifest)); ok {
				crates[at], covered[at] = crate.Name, true
				for _, d := range crate.Dependencies {
					if used, ok := fspath.Rel(p.Tree.Root(), d.Path); ok {
						users[used] = append(users[used], at)
					}
				}
			}
		}
		hit := maps.Clone(touched)
		closeOver(hit, users)
		all := slices.Contains(changed, path.Join(root, "Cargo.toml")) || slices.Contains(changed, path.Join(root, "Cargo.lock"))
		var picked []string
		for _, at := range slices.Sorted(maps.Keys(crates)) {
			if hit[at] {
				picked = append(picked, "--package="+crates[at])
			}
		}
		if all {
			picked = []string{"--workspace"}
		}
		if len(picked) > 0 {
			s := Selection{Dir: root, Argv: append([]string{"cargo", "test"}, picked...)}
			if len(crates) > 1 {
				s.Targets = picked
			}
			runs = append(runs, s)
		}
	}
	return runs
}

// A cargoReader reads cargo test, one test program after another.
type cargoReader struct {
	*recorder
	suite   string
	failed  []string
	listed  []string // under "failures:", which other programs print too
	details notes
	detail  *note
	headed  bool  // the program gives each failure a heading
	listing bool  // in the list of names that ends a program's output
	ended   bool  // the last program printed its result
	build   *note // the compiler's first error since the last crate that failed
}

var (
	cargoSuite   = lazy.Regexp(`^ +(?:Running (?:unittests )?(\S+\.rs) \(.*?([\w-]+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests (\S+))$`)
	cargoTest    = lazy.Regexp(`^test (.+?)(?: - should panic)? \.\.\. FAILED$`)
	cargoDetail  = lazy.Regexp(`^---- (.+) stdout ----$`)
	cargoPanic   = lazy.Regexp(`^thread '(.*)'(?: \(\d+\))? panicked at (\S+):(\d+):\d+:$`)
	cargoError   = lazy.Regexp(`^error(?:\[E\d+\])?: (.*)`)
	cargoCrate   = lazy.Regexp("^(?:could not compile|failed to run custom build command for) `([^` ]+)")
	cargoArrow   = lazy.Regexp(`^ *--> (\S+):(\d+):\d+$`)
	cargoDocTest = lazy.Regexp(`^(\S+\.\w+) - .*?( ?\(line (\d+)\))`)
)

func (c *cargoReader) line(line string) {
	c.listing = c.listing && strings.HasPrefix(line, "    ")
	if c.listing {
		c.listed = withName(c.listed, line[4:])
		return
	}
	if m := cargoSuite().FindStringSubmatch(line); m != nil {
		c.flush()
		c.suite, c.ended, c.build = strings.TrimSpace(m[2]+m[3]+" "+cmp.Or(m[1], "doc-tests")), false, nil
	} else if m := match(line, "FAILED", cargoTest); m != nil {
		c.failed = withName(c.failed, m[1])
	} else if m := match(line, " stdout ----", cargoDetail); m != nil {
		c.detail, c.messageEnded, c.headed = c.details.of(m[1]), false, true
	} else if m := match(line, "panicked at", cargoPanic); m != nil {
		// With --nocapture there is no heading, but a test's thread has its name.
		if !c.headed {
			c.detail = c.details.of(m[1])
		}
		if c.detail != nil && len(c.detail.places) == 0 {
			*c.detail, c.messageEnded = note{}, false
			c.detail.at(m[2], m[3])
		}
	} else if line == "failures:" {
		c.listing, c.detail = true, nil
	} else if strings.HasPrefix(line, "test result: ") {
		c.failed = append(c.failed, c.listed...)
		c.finish(c.unit())
		c.flush()
		c.endRound(true)
		c.suite, c.ended = "", true
	} else if c.detail != nil {
		c.messageEnded = c.messageEnded || line == "stack backtrace:" || strings.HasPrefix(line, "note: run with") ||
			line == "" && c.detail.text != ""
		if !c.messageEnded {
			c.detail.addText(line)
		}
	} else {
		c.compiler(line)
	}
}

func (c *cargoReader) compiler(line string) {
	if m := match(line, "--> ", cargoArrow); m != nil {
		c.build.at(m[1], m[2])
	} else if m := match(line, "error", cargoError); m == nil {
		return
	} else if crate := cargoCrate().FindStringSubmatch(m[1]); crate != nil {
		c.add(cmp.Or(c.build, &note{text: m[1]}).failure(ID{Suite: crate[1]}, c.round(0)))
		c.build = nil
	} else if strings.HasPrefix(m[1], "test failed") {
		if !c.ended && len(c.failed) == 0 {
			c.add((&note{text: "the test program died"}).failure(ID{Suite: c.suite}, c.unit()))
		}
	} else if c.build == nil {
		c.build = &note{text: m[1]}
	}
}

func (c *cargoReader) unit() string { return cmp.Or(c.suite, c.round(c.rounds)) }

func withName(names []string, name string) []string {
	if len(names) <= maxFailures && len(name) < maxName && (!strings.ContainsAny(name, " \t") || cargoDocTest().MatchString(name)) {
		return append(names, strings.Clone(name))
	}
	return names
}

func (c *cargoReader) flush() {
	for _, name := range c.failed {
		n := cmp.Or(c.details[name], new(note))
		if m := cargoDocTest().FindStringSubmatch(name); m != nil {
			// The line is no part of the name, since an edit above moves it.
			name, n.places = strings.Replace(name, m[2], "", 1), nil
			n.at(m[1], m[3])
		}
		c.add(n.failure(ID{c.suite, name}, c.unit()))
	}
	c.failed, c.listed, c.details, c.detail, c.headed = nil, nil, nil, nil, false
}
