package outline

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

// LeadingFolders matches the start of a relative path.
var LeadingFolders = lazy.Regexp(`^(\$\{configDir\}/|\.\.?/)+`)

var driveLetter = lazy.Regexp(`^[A-Za-z]:`)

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
	// Generators write absolute paths, of which any part may be the workspace's root.
	if rest, ok := strings.CutPrefix(Stem(specifier[len(driveLetter().FindString(specifier)):]), "/"); ok {
		keys := suffixes(rest)
		for i := range keys {
			keys[i] = "/" + keys[i]
		}
		return keys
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
