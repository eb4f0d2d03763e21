package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"golang.org/x/mod/modfile"

	"squiggle/internal/host/manifest"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

//go:embed templates
var templateFiles embed.FS

// The delimiters are not GitHub's.
var templates = template.Must(template.New("").Delims("[[", "]]").ParseFS(templateFiles, "templates/*"))

func render[T any](name string, data T) []byte {
	var text bytes.Buffer
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return text.Bytes()
}

// generated gives the repository's files that follow from the version and the owner's choices, by their paths.
func generated(repository fs.FS, o owner) (map[string][]byte, error) {
	files := manifest.Plugin(manifest.Launcher, o.Owner)
	files[".github/workflows/release.yml"], files["docs/ci-example.yml"] = render("release.yml", o), render("ci-example.yml", o)
	const settings = `(?m)^version=.*\nreleases=.*\n`
	values := fmt.Appendf(nil, "version=%s\nreleases=%s\n", wire.Version, o.Releases())
	for _, part := range []struct {
		name, place string
		text        []byte
	}{
		{manifest.Launcher.Hook, settings, values},
		{installScript, settings, values},
		{"README.md", `(?s)<!-- install -->.*<!-- /install -->\r?\n`, render("install.md", o)},
	} {
		text, err := fs.ReadFile(repository, part.name)
		if err != nil {
			return nil, err
		}
		place := regexp.MustCompile(part.place)
		if !place.Match(text) {
			return nil, fmt.Errorf("%s has nothing that matches %s", part.name, part.place)
		}
		files[part.name] = place.ReplaceAllLiteral(text, part.text)
	}
	moved, err := movedModule(repository, o.Module)
	maps.Copy(files, moved)
	return files, err
}

// outdated gives those of the generated files that the repository has otherwise, but for line ends.
func outdated(repository fs.FS, o owner) (map[string][]byte, error) {
	files, err := generated(repository, o)
	maps.DeleteFunc(files, func(name string, text []byte) bool {
		has, _ := fs.ReadFile(repository, name)
		return bytes.Equal(bytes.ReplaceAll(has, []byte("\r"), nil), bytes.ReplaceAll(text, []byte("\r"), nil))
	})
	return files, err
}

func checkApplied(repository fs.FS, o owner) error {
	files, err := outdated(repository, o)
	if err == nil && len(files) > 0 {
		return message.New("%s is out of date", slices.Min(slices.Collect(maps.Keys(files)))).
			WithHelp("run `go run ./internal/host/release -apply`")
	}
	return err
}

// apply rewrites the outdated files of the repository in the current folder.
func apply(o owner) error {
	files, err := outdated(os.DirFS("."), o)
	if err != nil {
		return err
	}
	for name, text := range files {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, text, 0o666))
	}
	fmt.Println("files changed:", len(files))
	return err
}

// movedModule gives the files that change if the module gets a path. With none, it keeps the one it has.
func movedModule(repository fs.FS, to string) (map[string][]byte, error) {
	text, err := fs.ReadFile(repository, "go.mod")
	from := modfile.ModulePath(text)
	if err != nil || to == "" || to == from {
		return nil, err
	}
	files := map[string][]byte{"go.mod": bytes.Replace(text, []byte("module "+from), []byte("module "+to), 1)}
	return files, fs.WalkDir(repository, ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.IsDir() && name != "." && (e.Name() == "testdata" || strings.ContainsAny(e.Name()[:1], "._")):
			return fs.SkipDir
		case e.IsDir() || !strings.HasSuffix(name, ".go"):
			return nil
		}
		source, err := fs.ReadFile(repository, name)
		if err == nil {
			files[name], err = movedImports(name, source, from, to)
		}
		return err
	})
}

func movedImports(name string, source []byte, from, to string) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	for _, spec := range slices.Backward(file.Imports) {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		if rest, ours := strings.CutPrefix(path, from+"/"); ours {
			start, end := spec.Path.Pos()-file.FileStart, spec.Path.End()-file.FileStart
			source = slices.Concat(source[:start], []byte(strconv.Quote(to+"/"+rest)), source[end:])
		}
	}
	return format.Source(source)
}
