package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/module"

	"squiggle/internal/host/manifest"
	"squiggle/internal/message"
	"squiggle/internal/textfile"
	"squiggle/internal/wire"
)

const ownerFile = "publish.toml"

// An owner is what ownerFile says. Its values are safe to put in a script.
type owner struct{ manifest.Owner }

// Version is for templates.
func (owner) Version() string { return wire.Version }

// Releases is the URL under which this version's files are, or "".
func (o owner) Releases() string {
	if o.Address == "" {
		return ""
	}
	return o.Address + "/releases/download/v" + wire.Version
}

func readOwner(repository fs.FS) (o owner, err error) {
	raw, err := fs.ReadFile(repository, ownerFile)
	if err != nil {
		return o, fmt.Errorf("this is not the top of squiggle's repository: %w", err)
	}
	text, _, err := textfile.Decode(raw)
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&o.Owner)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		err = fmt.Errorf("there is no key %q", strings.Join(unknown.Errors[0].Key(), "."))
	}
	if err == nil {
		err = o.complete(repository)
	}
	if err != nil {
		return o, fmt.Errorf("%s: %w", ownerFile, err)
	}
	return o, nil
}

// complete checks the values, and derives the module's path.
func (o *owner) complete(repository fs.FS) error {
	o.Address = strings.TrimSuffix(strings.TrimRight(o.Address, "/"), ".git")
	for _, c := range []struct{ key, value, form, wanted string }{
		{"address", o.Address, `(https://[\w.-]+|http://(127\.0\.0\.1|localhost))(:\d+)?(/[\w.~-]+)*`, "an https URL with no query"},
		{"package", o.Package, `(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*`, "a name that npm takes"},
		{"license", o.License, `\(*[\w.+-]+\)*( (AND|OR|WITH) \(*[\w.+-]+\)*)*`, "an SPDX expression"},
	} {
		if c.value != "" && !regexp.MustCompile("^"+c.form+"$").MatchString(c.value) {
			return fmt.Errorf("%s is %q, which is not %s", c.key, c.value, c.wanted)
		}
	}
	if texts, _ := fs.Glob(repository, licenseFiles); o.License != "" && texts == nil {
		return message.New("license is set, and there is no file LICENSE").WithHelp("put the licence's text there")
	}
	if o.Module == "" {
		_, o.Module, _ = strings.Cut(o.Address, "://")
	}
	if err := module.CheckPath(o.Module); o.Module != "" && err != nil {
		return message.New("%w", err).WithHelp("set module to a path that Go takes")
	}
	return nil
}
