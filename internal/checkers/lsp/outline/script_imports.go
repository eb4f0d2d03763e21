package outline

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

// LeadingFolders matches the start of a relative path.
var LeadingFolders = lazy.Regexp(`^(\$\{configDir\}/|\.\.?/)+`)

// LastName gives the name of the file that a path or an import ends in.
func LastName(module string) string { return strings.TrimPrefix(path.Base(Stem(module)), "#") }

// SubpathKey is for imports that start with #, which a package may lead anywhere.
const SubpathKey = "#"

// PackageKey is that of the imports of a package.
func PackageKey(name string) string { return "package:" + name }

// specifierKeys gives the keys that an import in a file may mean.
func specifierKeys(file, specifier string) []string {
	if strings.HasPrefix(specifier, ".") && strings.Trim(strings.Split(specifier, "/")[0], ".") == "" {
		module := path.Join("/", path.Dir(file), specifier)
		return slices.Compact([]string{module, Stem(module)})
	}
	if strings.HasPrefix(specifier, "#") {
		return slices.Compact([]string{specifier, Stem(specifier), SubpathKey, SubpathKey + "/" + LastName(specifier)})
	}
	parts := strings.Split(specifier, "/")
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	return slices.Compact([]string{specifier, Stem(specifier), PackageKey(name), PackageKey(name) + "/" + LastName(specifier)})
}
