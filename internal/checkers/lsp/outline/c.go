package outline

import (
	"path"

	"squiggle/internal/lazy"
)

var include = lazy.Regexp(`#[ \t]*(?:include|include_next|import)[ \t]*["<]([^">\n]+)[">]`)

// C lets any folder be on the include path.
func C(_ string, text []byte) *File {
	var keys []string
	for _, m := range include().FindAllSubmatch(text, -1) {
		keys = append(keys, LeadingFolders().ReplaceAllString(path.Clean(string(m[1])), ""))
	}
	return Opaque(text, Everything, keys)
}
