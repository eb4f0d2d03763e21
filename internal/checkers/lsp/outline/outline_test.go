package outline

import (
	"slices"
	"strings"
	"testing"
)

var samples = []struct {
	read       func(file string, text []byte) *File
	file, text string
	// body is a text that no other file can see, and head one that changes name.
	body, head, name string
}{
	{Script, "a.ts", "import { b } from './b';\nexport function fee(days: number): number { return b * 2 }\n", "2", "days", "fee"},
	{Script, "a.vue", "<script setup lang=\"ts\">\ndefineProps<{ days: 1 }>();\n</script>\n<template>two</template>", "two", "days", "default"},
	{Python, "p/__init__.py", "from . import b\ndef fee(days) -> int:\n    return b * 2\n", "2", "days", "fee"},
	{Classes, "A.java", "package p;\nclass A { int fee(int days) { return 2; } }\n", "2", "days", MemberMark + "fee"},
	{Classes, "A.cs", "namespace P;\nclass A { public int Fee(int days) => 2; }\n", "2", "days", MemberMark + "Fee"},
	{C, "a.c", "#include \"b.h\"\nint fee(int days);\n", "absent", "days", Everything},
}

func TestOnlyAHeadChangesAName(t *testing.T) {
	for _, s := range samples {
		changed := func(old string) []string {
			return ChangedNames(s.read(s.file, []byte(s.text)), s.read(s.file, []byte(strings.Replace(s.text, old, "x", 1))))
		}
		if names := changed(s.body); len(names) > 0 {
			t.Errorf("%s: an edit of the body changes %q", s.file, names)
		}
		if names := changed(s.head); !slices.Contains(names, s.name) {
			t.Errorf("%s: an edit of the head changes %q, want %q among them", s.file, names, s.name)
		}
	}
}

// Broken source is normal input, and no text differs from itself.
func FuzzOutline(f *testing.F) {
	for _, s := range samples {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range samples {
			if names := ChangedNames(s.read(s.file, []byte(text)), s.read(s.file, []byte(text))); len(names) > 0 {
				t.Errorf("%s differs from itself in %q", s.file, names)
			}
		}
	})
}
