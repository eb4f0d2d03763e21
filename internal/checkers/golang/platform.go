package golang

import (
	"go/build"
	"go/build/constraint"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A platform is a configuration that selects files.
type platform struct {
	os, arch string
	cgo      bool
	tags     string // comma-separated
	release  int    // the toolchain's minor version
	// remote is set for another system that has cgo, which cannot be run for it from here.
	remote bool
}

// port gives p on a system or architecture, with no cgo to run.
func (p platform) port(os, arch string) platform {
	p.remote = (p.remote || os != p.os || arch != p.arch) && arch != "wasm" && os != "plan9"
	p.os, p.arch, p.cgo = os, arch, false
	return p
}

// native gives p as its own machines have it.
func (p platform) native() platform {
	p.cgo, p.remote = p.cgo || p.remote, false
	return p
}

func (p platform) builds(name string, h *header) bool {
	if h.cgo && !p.cgo {
		return false
	}
	ctx := build.Context{GOOS: p.os, GOARCH: p.arch, CgoEnabled: p.cgo, Compiler: "gc", BuildTags: strings.Split(p.tags, ",")}
	if h.constraint != nil {
		for minor := 1; minor <= p.release; minor++ {
			ctx.ReleaseTags = append(ctx.ReleaseTags, "go1."+strconv.Itoa(minor))
		}
		if p.arch == build.Default.GOARCH {
			ctx.ToolTags = build.Default.ToolTags
		}
	}
	ctx.OpenFile = func(string) (io.ReadCloser, error) {
		text := "package p\n"
		if h.constraint != nil {
			text = "//go:build " + h.constraint.String() + "\n\n" + text
		}
		return io.NopCloser(strings.NewReader(text)), nil
	}
	ok, err := ctx.MatchFile("", filepath.Base(name))
	return ok && err == nil
}

// ports starts with a usual architecture for each system.
var ports = []struct{ os, arch string }{
	{"linux", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}, {"freebsd", "amd64"}, {"openbsd", "amd64"},
	{"netbsd", "amd64"}, {"dragonfly", "amd64"}, {"solaris", "amd64"}, {"illumos", "amd64"}, {"plan9", "amd64"},
	{"aix", "ppc64"}, {"android", "arm64"}, {"js", "wasm"}, {"wasip1", "wasm"},
	{"linux", "arm64"}, {"linux", "386"}, {"linux", "arm"}, {"linux", "ppc64le"}, {"linux", "ppc64"}, {"linux", "s390x"},
	{"linux", "riscv64"}, {"linux", "loong64"}, {"linux", "mips"}, {"linux", "mipsle"}, {"linux", "mips64"}, {"linux", "mips64le"},
	{"darwin", "amd64"}, {"windows", "arm64"}, {"windows", "386"}, {"freebsd", "arm64"}, {"freebsd", "386"}, {"freebsd", "arm"},
	{"netbsd", "arm64"}, {"netbsd", "386"}, {"netbsd", "arm"}, {"openbsd", "arm64"}, {"openbsd", "386"}, {"openbsd", "arm"},
}

// nearest finds a platform close to p that builds a file which p does not.
func (p platform) nearest(name string, h *header) (platform, bool) {
	custom := customTags(h.constraint)
	choices := []string{""}
	for _, tag := range custom {
		choices = append(choices, ","+tag)
	}
	if len(custom) > 1 {
		choices = append(choices, ","+strings.Join(custom, ","))
	}
	systems := []platform{p, p.port(p.os, p.arch)}
	for _, port := range ports {
		systems = append(systems, p.port(port.os, port.arch))
	}
	for _, q := range systems {
		for _, extra := range choices {
			q.tags = p.tags + extra
			if q.builds(name, h) {
				return q, true
			}
		}
	}
	return p, false
}

// customTags lists the tags in a constraint that -tags can soundly turn on.
func customTags(expr constraint.Expr) []string {
	var tags []string
	if expr != nil {
		expr.Eval(func(tag string) bool {
			builtin := slices.Contains([]string{"cgo", "unix", "gc", "gccgo", "tinygo", "race", "msan", "asan"}, tag)
			if !namesPort(tag) && !builtin && !strings.Contains(tag, ".") && !slices.Contains(tags, tag) {
				tags = append(tags, tag)
			}
			return false
		})
	}
	return tags
}

// namesPort holds for the name of any system or architecture, even one that only gccgo has.
func namesPort(tag string) bool {
	return !strings.Contains(tag, "_") && !platform{os: "none", arch: "none"}.builds("file_"+tag+".go", new(header))
}

// label says how p differs from the default platform, as a Diagnostic's Build.
func (p platform) label(usual platform) string {
	var parts []string
	if p.os != usual.os {
		parts = append(parts, "GOOS="+p.os)
	}
	if p.arch != usual.arch {
		parts = append(parts, "GOARCH="+p.arch)
	}
	if len(parts) == 0 && p.cgo != usual.cgo {
		parts = append(parts, "CGO_ENABLED=0")
	}
	if extra := strings.TrimPrefix(p.tags, usual.tags); extra != "" {
		parts = append(parts, "-tags="+extra[1:])
	}
	return strings.Join(parts, " ")
}

// with is the inverse of label.
func (p platform) with(label string) platform {
	for part := range strings.FieldsSeq(label) {
		switch key, value, _ := strings.Cut(part, "="); key {
		case "GOOS":
			p = p.port(value, p.arch)
		case "GOARCH":
			p = p.port(p.os, value)
		case "CGO_ENABLED":
			p.cgo = false
		case "-tags":
			p.tags += "," + value
		}
	}
	return p
}

func (p platform) env() []string {
	cgo := "0"
	if p.cgo {
		cgo = "1"
	}
	return []string{"GOOS=" + p.os, "GOARCH=" + p.arch, "CGO_ENABLED=" + cgo}
}

// needsIgnore reports whether only "ignore", or a similar tag that by convention no build sets, brings a file into p.
func (p platform) needsIgnore() bool {
	tags := strings.Split(p.tags, ",")
	return slices.Contains(tags, "ignore") || slices.Contains(tags, "exclude") || slices.Contains(tags, "never")
}
