package fspath

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"squiggle/internal/testenv"
)

func TestEverySpellingGivesTheStoredOne(t *testing.T) {
	root := testenv.FoldingProject(t, map[string]string{
		"Code/README.md": "", "Code/cafe\u0301.go": "", "Code/Ärger": "", "\u1112\u1161/a": "",
	})
	spellings := map[string]string{
		"Code/README.md": "Code/README.md", "code/readme.MD": "Code/README.md", "CODE/new/File": "Code/new/File",
		"code/ärger": "Code/Ärger",
	}
	if runtime.GOOS != "windows" {
		spellings["code/CAF\u00c9.go"], spellings["\ud558/A"] = "Code/cafe\u0301.go", "\u1112\u1161/a"
	}
	for given, want := range spellings {
		given, want = filepath.Join(root, given), filepath.Join(root, want)
		if Stored(given) != want || Real(given) != want {
			t.Errorf("%+q is stored as %+q and is really %+q, want %+q", given, Stored(given), Real(given), want)
		}
	}
}

func TestNamesThatDifferOnlyInCaseStayApart(t *testing.T) {
	root := testenv.Project(t, map[string]string{"Makefile": ""})
	if Exists(filepath.Join(root, "makefile")) {
		t.Skip("this file system ignores case")
	}
	if err := os.Link(filepath.Join(root, "Makefile"), filepath.Join(root, "mAKEFILE")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"Makefile", "mAKEFILE", "makefile"} {
		if got := StoredName(root, name); got != name {
			t.Errorf("%s became %s", name, got)
		}
	}
}

func TestFromURI(t *testing.T) {
	drive := "/C:/a"
	if runtime.GOOS == "windows" {
		drive = "C:/a"
	}
	for uri, want := range map[string]string{
		"file:///my%20caf%C3%A9/a": "/my café/a", "file://localhost/a": "/a", "file:/a": "/a", "file:///100%/%z%4": "/100%/%z%4",
		"a%20b": "a%20b", "file:///C%3A/a": drive,
	} {
		if got := FromURI(uri); got != want {
			t.Errorf("%s gave %s, want %s", uri, got, want)
		}
	}
}
