// Package lazy puts off the compiling of regular expressions. A process uses few of them, and each would cost it time at its
// start, and memory until its end.
package lazy

import (
	"os"
	"regexp"
	"strings"
	"sync"
)

// A Pattern gives its regular expression, which it compiles at the first call.
type Pattern = func() *regexp.Regexp

// Regexp stands for regexp.MustCompile in a package's variables. A test program compiles at once, so that no mistake goes unseen.
func Regexp(expression string) Pattern {
	pattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	if len(os.Args) > 0 && strings.HasSuffix(strings.TrimSuffix(os.Args[0], ".exe"), ".test") {
		pattern()
	}
	return pattern
}
