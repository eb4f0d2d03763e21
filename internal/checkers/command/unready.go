package command

import (
	"errors"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A preparation is what a project must install or generate before a tool can check it. A new worktree has had none.
type preparation struct {
	// remedy completes a reason.
	remedy string
	// lacks says what is missing, for a tool that would not fail but give false findings or none. It is then not run.
	lacks func(*job) string
	// failure matches the output of a run that failed for want of it.
	failure func() *regexp.Regexp
	// finding matches the "code: message" of a finding that says so. With spreads, it makes the other errors unsure too.
	finding func() *regexp.Regexp
	spreads bool
	// writes has paths that it changes, from the project's folder.
	writes []string
}

const installPackages = "install the packages in package.json"

// preparations are by the name of the checker.
var preparations = map[string]preparation{
	"biome":     {remedy: installPackages, failure: lazy.Regexp(`Failed to resolve the configuration`)},
	"oxlint":    {remedy: installPackages, failure: lazy.Regexp(`node_modules.*NotFound|Cannot find (module|package)`)},
	"stylelint": {remedy: installPackages, failure: lazy.Regexp(`Could not find "|Cannot find (module|package)`)},
	"rubocop":   {remedy: "run `bundle install`", failure: lazy.Regexp(`cannot load such file|Unable to find gem`)},
	"phpcs":     {remedy: "run `composer install`", failure: lazy.Regexp(`Referenced sniff .* does not exist`)},
	"phpstan":   {remedy: "run `composer install`", lacks: lacksVendor, writes: []string{"vendor/composer/installed.json"}},
	"mix":       mixDependencies,
	"credo":     mixDependencies,
	"buf": {
		remedy:  "add its module to the deps of buf.yaml, and run `buf dep update`",
		finding: lazy.Regexp(`^COMPILE: import "(google|buf|validate|gogoproto|protoc-gen-\w+)/.*does not exist`),
	},
	"dart-analyze": {
		remedy: "run `dart pub get`, and any generator such as `dart run build_runner build`",
		lacks:  lacksDartPackages,
		finding: lazy.Regexp(`^URI_HAS_NOT_BEEN_GENERATED|` +
			`^URI_DOES_NOT_EXIST.*(\.(freezed|mocks|gr|gen|config|drift|chopper|mapper|pbgrpc)|_localizations)\.dart'`),
		spreads: true, writes: []string{".dart_tool/build"},
	},
	"terraform": {
		remedy: "run `terraform init`",
		finding: lazy.Regexp(`^: (Missing required provider|Module (not installed|source has changed|version requirements have changed)|` +
			`Inconsistent dependency lock file|.* there is no package for|missing or corrupted provider)`),
		writes: []string{".terraform", ".terraform/modules/modules.json"},
	},
}

var mixDependencies = preparation{
	remedy:  "run `mix deps.get`",
	failure: lazy.Regexp(`Could not find an SCM|Unchecked dependencies|The task "credo" could not be found`),
}

// unprepared is the error for a project that the tool is not to run in yet.
func (j *job) unprepared() error {
	if p := j.tool.preparation; p.lacks != nil {
		if what := p.lacks(j); what != "" {
			return errors.New(what + "; " + p.remedy)
		}
	}
	return nil
}

// takeFrom removes the findings that come from the want of a preparation. If there are any, it gives the skip of the project's files.
func (p preparation) takeFrom(r *report) *lint.Skip {
	says := func(f finding) bool { return p.finding != nil && p.finding().MatchString(f.Code+": "+f.Message) }
	i := slices.IndexFunc(r.findings, says)
	if i < 0 {
		return nil
	}
	cause, _, _ := strings.Cut(oneLine(r.findings[i].Message)+" ", ". ")
	skip := lint.Skip{Reason: strings.TrimSpace(cause) + "; " + p.remedy, General: true, Partial: !p.spreads}
	r.findings = slices.DeleteFunc(r.findings, func(f finding) bool { return p.spreads || says(f) })
	return &skip
}

func lacksDartPackages(j *job) string {
	if j.tool.Roots.Above(j.tree, path.Join(j.dir, "_")) {
		return ""
	}
	return "its packages are not resolved, so only its syntax was checked"
}

var composerPackage = lazy.Regexp(`"require(-dev)?"\s*:\s*\{[^}]*/`)

func lacksVendor(j *job) string {
	manifest, _ := lint.Nearest(j.tree, j.dir, "composer.json")
	text, _ := j.tree.Read(manifest.Path)
	_, err := os.Stat(inWorkspace(j.tree, path.Join(path.Dir(manifest.Path), "vendor")))
	if err == nil || !composerPackage().Match(text) || contains(j.tree, manifest.Path, `"vendor-dir"`) {
		return ""
	}
	return "there is no vendor folder, so only its syntax was checked"
}
