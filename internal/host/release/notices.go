package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	noticesFile  = "THIRD_PARTY_NOTICES.txt"
	licenseFiles = "LICENSE*"
)

func isLicense(name string) bool {
	matched, _ := path.Match(licenseFiles, name)
	return matched
}

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-.]\w+)*$`)

// notices gives the licences of Go and of each module that is linked into a target's programs.
func notices(t target) ([]byte, error) {
	const form = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{"\t"}}{{.Dir}}{{end}}{{else}}Go{{"\t"}}{{.Root}}{{end}}`
	out, err := t.goCommand("list", "-deps", "-f", form, "./cmd/...").Output()
	if err != nil {
		return nil, err
	}
	text := []byte("squiggle includes the following software.\n")
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(out)))) {
		name, dir, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		entries, _ := os.ReadDir(dir)
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
			return e.IsDir() || !noticeName.MatchString(e.Name()) || strings.HasSuffix(e.Name(), ".go")
		})
		if dir != "" && len(entries) == 0 {
			return nil, fmt.Errorf("%s has no licence in %s", name, dir)
		}
		for _, e := range entries {
			notice, err := os.ReadFile(filepath.Join(dir, e.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "\n==== %s: %s ====\n\n%s", name, e.Name(), notice)
		}
	}
	return text, nil
}
