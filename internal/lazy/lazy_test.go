package lazy

import (
	"os"
	"testing"
)

func panics(action func()) (did bool) {
	defer func() { did = recover() != nil }()
	action()
	return false
}

func TestOnlyATestProgramCompilesAtOnce(t *testing.T) {
	if !panics(func() { Regexp("(") }) {
		t.Error("a test program accepts a wrong expression")
	}
	defer func(args []string) { os.Args = args }(os.Args)
	os.Args = []string{"squiggle"}
	if wrong := Regexp("("); !panics(func() { wrong() }) || !Regexp("^a+$")().MatchString("aa") {
		t.Error("the first call does not compile")
	}
}
