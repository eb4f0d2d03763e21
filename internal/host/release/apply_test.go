package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"squiggle/internal/host/manifest"
	"squiggle/internal/testenv"
)

var chosen = owner{manifest.Owner{Address: "https://example.com/o/r", Package: "@o/r", License: "MIT OR Apache-2.0"}}

func TestFilesAreUpToDate(t *testing.T) {
	o, err := readOwner(os.DirFS("../../.."))
	if err == nil {
		err = checkApplied(os.DirFS("../../.."), o)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestTheOwnersFile(t *testing.T) {
	for text, want := range map[string]string{
		"": "",
		"\ufeffaddress = 'https://example.com/o/r.git'\r\n": "example.com/o/r",
		"address = 'http://example.com/o/r'":                "not an https URL",
		"address = 'https://example.com/$(id)'":             "not an https URL",
		"address = 'http://127.0.0.1:8000/r'":               "set module",
		"package = 'Two Words'":                             "not a name that npm takes",
		"license = 'MIT'":                                   "no file LICENSE",
		"licence = 'MIT'":                                   `no key "licence"`,
	} {
		o, err := readOwner(fstest.MapFS{ownerFile: {Data: []byte(text)}})
		if err == nil && o.Module != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: %+v, %v", text, o, err)
		}
	}
}

// Homebrew itself is not to be had, so a few lines of Ruby stand in for what the formula uses of it.
func TestWhatIsGeneratedIsValid(t *testing.T) {
	const homebrew = `module OS; def self.mac? = true; def self.linux? = false; end
		module Hardware; module CPU; def self.arm? = true; def self.intel? = false; end; end
		class Formula; %i[desc homepage version license url sha256 test].each { |m| define_singleton_method(m) { |*a| puts "#{m} #{a}" } }; end
		load "./squiggle.rb"`
	for _, o := range []owner{{}, chosen} {
		f := formula{owner: o}
		for _, name := range targets {
			system, arch, _ := strings.Cut(name, "/")
			f.add(target{system, arch}, system+"-"+arch, "sum of "+name)
		}
		dir := testenv.Project(t, map[string]string{"squiggle.rb": string(render("squiggle.rb", f)),
			"release.yml": string(render("release.yml", o)), "example.yml": string(render("ci-example.yml", o))})
		run := func(tool string, arguments ...string) string {
			cmd := exec.Command(testenv.Tool(t, tool), arguments...)
			cmd.Dir = dir
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v\n%s", tool, err, out)
			}
			return string(out)
		}
		run("actionlint", "release.yml", "example.yml")
		base := o.Releases()
		if base == "" {
			base = filepath.ToSlash(dir)
		}
		if out := run("ruby", "-e", homebrew); !strings.Contains(out, base+"/darwin-arm64\"]\nsha256 [\"sum of darwin/arm64") ||
			strings.Count(out, "sha256") != 1 || strings.Contains(out, "any_of") != (o.License != "") {
			t.Error(out)
		}
	}
}
