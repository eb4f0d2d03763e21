package edit

import (
	"cmp"
	"testing"
)

var applied = []struct {
	name, path, before, old, new, after string
	all                                 bool
}{
	{name: "exact", before: "a = 1\nb = 2\n", old: "b = 2", new: "b = 3", after: "a = 1\nb = 3\n"},
	{name: "dollars are text", before: "run\n", old: "run", new: "kill $$ $& $1", after: "kill $$ $& $1\n"},
	{name: "a quote's style", before: "it's\n", old: "it's", new: "it’s", after: "it’s\n"},
	{name: "deletion keeps the line end", before: "a\nb\nc\n", old: "b", new: "", after: "a\n\nc\n"},
	{name: "exact wins over loose", before: "\tgo()\n    go()\n", old: "    go()", new: "    stop()", after: "\tgo()\n    stop()\n"},
	{name: "blanks alone, exactly", before: "a  b\n", old: "  ", new: " ", after: "a b\n"},
	{name: "an empty file is filled", before: "", old: "", new: "hi\n", after: "hi\n"},
	{name: "all", before: "x x\nx\n", old: "x", new: "xx", all: true, after: "xx xx\nxx\n"},
	{name: "all goes left to right", before: "aaaaa", old: "aa", new: "b", all: true, after: "bba"},
	{name: "all leaves loose twins", before: "\tx\n  x\n", old: "  x", new: "  y", all: true, after: "\tx\n  y\n"},

	{name: "CRLF", before: "p\r\nq\r\nz\r\n", old: "p\nq", new: "p\nr\ns", after: "p\r\nr\r\ns\r\nz\r\n"},
	{name: "one line becomes two in CRLF", before: "p\r\nq", old: "q", new: "q\nr", after: "p\r\nq\r\nr"},
	{name: "a leading line end in CRLF", before: "p\r\nq\r\n", old: "\nq", new: "", after: "p\r\n"},
	{name: "a leading line end stays whole", before: "p\r\nq\r\n", old: "\nq", new: "\n\nr", after: "p\r\n\r\nr\r\n"},
	{name: "CRLF sent for LF", before: "p\nq\n", old: "p\r\nq", new: "p\r\nr\r\ns", after: "p\nr\ns\n"},
	{name: "CR only", before: "p\rq\rz\r", old: "p\nq", new: "p\nr\ns", after: "p\rr\rs\rz\r"},
	{name: "mixed ends elsewhere", before: "a\r\nb\nc\r\n", old: "b", new: "B\nB", after: "a\r\nB\nB\nc\r\n"},
	{name: "mixed ends inside", before: "a\r\nb\nc\r\nd\n", old: "a\nb\nc\nd", new: "A\nb\nc\nD", after: "A\r\nb\nc\r\nD\n"},
	{name: "a CR picks its twin", before: "p\nq\np\r\nq\n", old: "p\r\nq", new: "x\ny", after: "p\nq\nx\r\ny\n"},
	{name: "all takes both twins", before: "p\nq\np\r\nq\n", old: "p\nq", new: "x\ny", all: true, after: "x\ny\nx\r\ny\n"},
	{name: "CRLF to LF on purpose", before: "a\r\nb\r\n", old: "\r\n", new: "\n", all: true, after: "a\nb\n"},
	{name: "LF to CRLF on purpose", before: "a\nb\r\n", old: "\n", new: "\r\n", all: true, after: "a\r\nb\r\n"},
	{name: "CRs removed on purpose", before: "a\r\nb\r\n", old: "\r", new: "", all: true, after: "a\nb\n"},
	{name: "no final newline", before: "a\nb", old: "b", new: "c", after: "a\nc"},
	{name: "a final newline that is not there", before: "a\nb", old: "a\nb\n", new: "a\nc\n", after: "a\nc"},

	{name: "byte order mark", before: "\xef\xbb\xbfk=1\n", old: "k=1", new: "k=2", after: "\xef\xbb\xbfk=2\n"},
	{name: "Latin-1", before: "se\xf1or \xe9\n", old: "señor", new: "año", after: "a\xf1o \xe9\n"},
	{name: "stray bytes", before: "é é \xff\nk\n", old: "k", new: "€", after: "é é \xff\n€\n"},
	{name: "UTF-16", before: "\xff\xfek\x00\r\x00\n\x00", old: "k", new: "a\nb", after: "\xff\xfea\x00\r\x00\n\x00b\x00\r\x00\n\x00"},

	{name: "unseen trailing blanks", before: "a = 1  \nb = 2\nc  \n", old: "a = 1\nb = 2", new: "a = 5\nb = 6", after: "a = 5\nb = 6\nc  \n"},
	{name: "context keeps its trailing blanks", before: "a\nbreak  \nb\n", old: "a\nbreak\nb", new: "A\nbreak\nB", after: "A\nbreak  \nB\n"},
	{name: "imagined trailing blanks", before: "a\nb\n", old: "a \nb ", new: "a \nc ", after: "a\nc\n"},
	{name: "blanks on an empty line", before: "a\n  \nb\n", old: "a\n\nb", new: "a\n\nc", after: "a\n  \nc\n"},

	{name: "spaces for tabs", before: "if x {\n\tn++\n}\n", old: "if x {\n    n++\n}", new: "if x {\n    n++\n    m++\n}", after: "if x {\n\tn++\n\tm++\n}\n"},
	{name: "tabs for spaces", before: "f:\n  a\n", old: "f:\n\ta", new: "f:\n\ta:\n\t\tb", after: "f:\n  a:\n    b\n"},
	{name: "two spaces for four", before: "if a:\n    b\n", old: "if a:\n  b\n", new: "if a:\n  if c:\n    b\n", after: "if a:\n    if c:\n        b\n"},
	{name: "the wrong depth", before: "class A:\n    def f():\n        if x:\n            go()\n", old: "if x:\n    go()", new: "if x:\n    if y:\n        go()",
		after: "class A:\n    def f():\n        if x:\n            if y:\n                go()\n"},
	{name: "the wrong depth and unit", before: "{\n\tif x {\n\t\ta\n\t}\n}\n", old: "if x {\n  a\n}", new: "if x {\n  a\n}\nb", after: "{\n\tif x {\n\t\ta\n\t}\n\tb\n}\n"},
	{name: "deeper than any old line", before: "f {\n\ta\n}\n", old: "    a", new: "    if x {\n        a\n    }", after: "f {\n\tif x {\n\t\ta\n\t}\n}\n"},
	{name: "shallower than any old line", before: "f {\n\ta\n}\n", old: "    a", new: "    a\n}\n\ng {\n    b", after: "f {\n\ta\n}\n\ng {\n\tb\n}\n"},
	{name: "a flat block gains a level", before: "f {\n\ta\n\tb\n}\n", old: "a\nb", new: "if x {\n    a\n}\nb", after: "f {\n\tif x {\n\t\ta\n\t}\n\tb\n}\n"},
	{name: "from the first word", before: "\tif x {\n\t\ta\n\t}\n", old: "if x {\n        a\n    }", new: "if y {\n        b\n    }", after: "\tif y {\n\t\tb\n\t}\n"},
	{name: "from the middle of a line", before: "\tv := f(a,\n\t\tb) + 1\n", old: "f(a,\n        b)", new: "g(a,\n        c)", after: "\tv := g(a,\n\t\tc) + 1\n"},
	{name: "from the end of a line", before: "f {\n\ta\n}\n", old: "\n    a", new: "\n    a\n    b", after: "f {\n\ta\n\tb\n}\n"},
	{name: "a blank line added", before: "\ta\n\tb\n", old: "  a\n  b", new: "  a\n\n  b", after: "\ta\n\n\tb\n"},
	{name: "a file that shows no level", before: "        a\n        b\n", old: "    a\n    b", new: "    if a:\n        b", after: "        if a:\n            b\n"},
	{name: "whole lines deleted", before: "f {\n\ta\n\tb\n}\n", old: "    a\n", new: "", after: "f {\n\tb\n}\n"},
	{name: "a comment's stars", before: "\ta\n", old: "    a", new: "    /*\n     * b\n     */\n    a", after: "\t/*\n\t * b\n\t */\n\ta\n"},
	{name: "a recipe keeps its tab", path: "Makefile", before: "all:\n\tcc a\n", old: "all:\n    cc a", new: "all:\n    cc a\n    cc b", after: "all:\n\tcc a\n\tcc b\n"},
	{name: "a docstring moves with its block", before: "class A:\n    def f():\n        a\n", old: "def f():\n    a", new: "def f():\n    \"\"\"F.\n\n    More.\n    \"\"\"\n    a",
		after: "class A:\n    def f():\n        \"\"\"F.\n\n        More.\n        \"\"\"\n        a\n"},
	{name: "YAML at the wrong depth", before: "a:\n  b:\n    - c: 1\n", old: "b:\n  - c: 1", new: "b:\n  - c: 1\n    d: 2", after: "a:\n  b:\n    - c: 1\n      d: 2\n"},
	{name: "all three at once", before: "f {\r\n\ta \r\n}\r\n", old: "f {\n  a\n}", new: "f {\n  a\n  b\n}", after: "f {\r\n\ta \r\n\tb\r\n}\r\n"},

	{name: "Python's ellipsis", before: "def f():\n    a\n    b\n", old: "    a\n    b", new: "    ...", after: "def f():\n    ...\n"},
	{name: "a spread", before: "{\n  a,\n}", old: "  a,", new: "  ...existing,", after: "{\n  ...existing,\n}"},
	{name: "an ellipsis that was there", before: "a\n// ... rest unchanged\n", old: "a\n// ... rest unchanged", new: "b\n// ... rest unchanged", after: "b\n// ... rest unchanged\n"},
}

func TestApplied(t *testing.T) {
	for _, c := range applied {
		t.Run(c.name, func(t *testing.T) {
			path := cmp.Or(c.path, "f.txt")
			plan := prepared(t, memory{path: c.before}, Edit{Path: path, Old: c.old, New: c.new, All: c.all})
			if got := string(plan.Writes[0].After); got != c.after {
				t.Errorf("got  %q\nwant %q", got, c.after)
			}
		})
	}
}

var refusals = []struct {
	name, path, before, old, new string
	all                          bool
	says                         []string
	paste                        string // "" if none may be offered
}{
	{name: "ambiguous", before: "x = 1\ny = 2\nx = 1\n", old: "x = 1", says: []string{"f.txt:1\n", "f.txt:3 after `y = 2`", "replace_all"}},
	{name: "overlapping", before: "}\n}\n}\n", old: "}\n}", says: []string{"2 places"}},
	{name: "twice on a line", before: "f(x) + g(x)\n", old: "(x)", says: []string{"2 places"}},
	{name: "in two functions", before: "func A() {\n\tx\n}\nfunc B() {\n\tx\n}\n", old: "\tx", says: []string{"f.txt:5 under `func B() {`"}},
	{name: "beside a CRLF twin", before: "p\nq\np\r\nq\r\n", old: "p\nq", says: []string{"f.txt:1", "f.txt:3"}},
	{name: "loosely ambiguous", before: "\ta()\n\tb()\n\n\t\ta()\n\t\tb()\n", old: "  a()\n  b()", says: []string{"f.txt:1 indented by a tab", "f.txt:4 indented by 2 tabs"}},
	{name: "all, loosely", before: "\tx\n\t\tx\n", old: "  x", all: true, says: []string{"f.txt:1", "f.txt:2"}},
	{name: "a twin without a final newline", before: "\tx\ny\n\tx", old: "  x\n", says: []string{"2 places"}},

	{name: "the same", before: "a\n", old: "a", new: "a", says: []string{"are the same"}},
	{name: "empty old_string", before: "precious\n", old: "", says: []string{"exists"}},
	{name: "an empty file", before: "", old: "a", says: []string{"is empty"}},
	{name: "binary", before: "a\x00b", old: "a", says: []string{"binary"}},
	{name: "a NUL", before: "a", old: "a", new: "\x00", says: []string{"U+0000"}},
	{name: "beyond Latin-1", before: "se\xf1or\n", old: "or", new: "€", says: []string{"Latin-1", "U+20AC"}},
	{name: "blanks alone", before: "a\n\t\nb\n", old: "\n  \n", says: []string{"nothing in the file is close"}},

	{name: "a changed token", before: "# net\nopen()\nretries(4)\nclose()\n", old: "open()\nretries(3)\nclose()",
		says: []string{"starts at f.txt:2 and has `retries(4)` where you sent `retries(3)`", "correct that word"}, paste: "open()\nretries(4)\nclose()"},
	{name: "unrelated code", before: "from shop.utils import is_image\n", old: "from pager.source import Source", says: []string{"read line 1"}},
	{name: "another last line", before: "import json\nimport re\n", old: "import json\nimport os", says: []string{"read lines 1-2"}},
	{name: "another line between", before: "import abc\nimport math\nimport sys\n", old: "import abc\nimport json\nimport sys"},
	{name: "two slips", before: "open()\nretries(4)\ntimeout(4)\nclose()\n", old: "open()\nretries(3)\ntimeout(3)\nclose()"},
	{name: "a slip with a sibling", before: "open()\nretries(4)\nclose()\nopen()\nretry(15)\nclose()\n", old: "open()\nretries(3)\nclose()"},
	{name: "a part of a line", before: "if ok && retries(4) > limit { stop() }\n", old: "retries(3) > limit", says: []string{"has `retries(4)` where you sent `retries(3)`", "read line 1 of f.txt"}},
	{name: "blanks in a string", before: "say(\"a  b\")\n", old: `say("a b")`, says: []string{"2 spaces where you sent a space"}, paste: `say("a  b")`},
	{name: "a no-break space", before: "total\u00a0= 1\n", old: "total = 1", says: []string{"f.txt:1", "U+00A0"}, paste: "total\u00a0= 1"},
	{name: "a zero-width space sent", before: "total = 1\n", old: "to\u200btal = 1", says: []string{"U+200B"}, paste: "total = 1"},
	{name: "curly quotes", before: "say(“hi”)\n", old: `say("hi")`, says: []string{"U+201C"}, paste: "say(“hi”)"},
	{name: "a Cyrillic letter", before: "v\u0430lue = 1\n", old: "value = 1", says: []string{"U+0430"}},
	{name: "a decomposed accent", before: "name = cafe\u0301\n", old: "name = café", says: []string{"U+0301"}},
	{name: "a line left out", before: "open()\n// why\nclose()\n", old: "open()\nclose()", says: []string{"`// why`, which you left out", "read lines 1-3"}},
	{name: "a blank line left out", before: "open()\n\nclose()\n", old: "open()\nclose()\n", says: []string{"1 blank line", "final line break"}, paste: "open()\n\nclose()\n"},
	{name: "a blank line before a changed one", before: "open()\n\nretry(limit, 4)\nclose()\n", old: "open()\nretry(3)\nclose()",
		says: []string{"has `retry(limit, 4)` where you sent `retry(3)`", "f.txt:2 has 1 blank line"}},
	{name: "a line added", before: "open()\nclose()\n", old: "open()\nlog()\nclose()", says: []string{"lacks the line `log()`"}},
	{name: "wrapped otherwise", before: "call(alpha,\n  beta)\n", old: "call(alpha, beta)", says: []string{"has on 2 lines what you sent on 1"}, paste: "call(alpha,\n  beta)"},
	{name: "a near match with a twin", before: "a\nretries(4)\nb\nretries(4)\n", old: "retries(3)", says: []string{"as close is at f.txt:4"}},

	{name: "already made", before: "limit = 20\n", old: "limit = 10", new: "limit = 20", says: []string{"already at f.txt:1"}},
	{name: "already wrapped", before: "if x:\n    a()\n    b()\n", old: "a()\nb()", new: "if x:\n    a()\n    b()", says: []string{"already"}},
	{name: "already indented", before: "f:\n    a\n    b\n", old: "  a\n  b", new: "    a\n    b", says: []string{"already"}},
	{name: "already wrapped, in other blanks", before: "\tif x {\n\t\ta()\n\t}\n", old: "    a()", new: "    if x {\n        a()\n    }", says: []string{"already"}},
	{name: "a move into a block is not made", before: "def f():\n    if x:\n        a()\n    b()\n", old: "if x:\n    a()\nb()", new: "if x:\n    a()\n    b()",
		paste: "    if x:\n        a()\n    b()"},
	{name: "a smaller indentation is not made", before: "f:\n    call(a)\n", old: "      call(a)", new: "  call(a)", paste: "    call(a)"},
	{name: "a removal of trailing blanks is not made", before: "call(a) \n", old: "call(a)\t", new: "call(a)", paste: "call(a) "},
	{name: "a deletion with a slip is not made", before: "open()\nretries(4)\n", old: "open()\nretries(3)", new: "open()", says: []string{"read lines 1-2"}},
	{name: "line numbers", before: "alpha\nbeta\n", old: "     1\talpha\n     2\tbeta", says: []string{"line number"}, paste: "alpha\nbeta"},
	{name: "one line number", before: "alpha\nbeta\n", old: "2→beta", says: []string{"line number"}, paste: "beta"},
	{name: "escaped twice", before: "say(\"a\")\nb\n", old: `say(\"a\")\nb`, says: []string{"escapes"}, paste: "say(\"a\")\nb"},
	{name: "an ellipsis sent", before: "func f() {\n\tif a {\n\t}\n\tb\n}\n", old: "func f() {\n\t// ...\n}", says: []string{"ellipsis"}},
	{name: "an ellipsis to write", before: "a\nb\nc\n", old: "a\nb\nc", new: "A\n// ... rest unchanged", says: []string{"`// ... rest unchanged`"}},
	{name: "existing code to write", before: "a\nb\nc\n", old: "a\nb\nc", new: "# ... existing code ...\nC", says: []string{"in place of the code"}},

	{name: "other nesting", before: "if x:\n    a()\nb()\n", old: "if x:\n  a()\n  b()", paste: "if x:\n    a()\nb()"},
	{name: "flattened", before: "    if x:\n        a()\n", old: "if x:\na()", paste: "    if x:\n        a()"},
	{name: "from the middle of a word", before: "\tmyfoo(a,\n\t\tb)\n", old: "foo(a,\n        b)", says: []string{"`myfoo(a,`"}},
	{name: "to the middle of a word", before: "\tlimit = 100\n", old: "    limit = 10", says: []string{"`100`"}},
	{name: "a separator is no indentation", before: "total(x)\n", old: " total", new: " sum", paste: "total"},
	{name: "out of a block sent too shallow", before: "class A:\n    def f():\n        a()\n        b()\n", old: "    a()\n    b()", new: "    a()\ndef g():", paste: "        a()\n        b()"},
	{name: "left of the margin", before: "if x:\n    a()\n", old: "    if x:\n        a()", new: "    if x:\n        a()\nb()", paste: "if x:\n    a()"},
	{name: "old in spaces and new in tabs", before: "f {\n\ta()\n}\n", old: "    a()", new: "\ta()\n\tb()", paste: "\ta()"},
	{name: "a twin with one more line", before: "\ta\n\tb\n\n\ta\n\tlog\n\tb\n", old: "  a\n  b", says: []string{"f.txt:4 with one more line"}},
	{name: "indented with no-break spaces", before: "\u00a0\u00a0a = 1\n", old: "  a = 1", says: []string{"U+00A0"}, paste: "\u00a0\u00a0a = 1"},
	{name: "an ellipsis at the end", before: "alpha\nbeta\n", old: "alpha\n// ... rest of the code", says: []string{"ellipsis"}},
	{name: "a ragged line", before: "  f({\n    a\n", old: "  f({\n     a", new: "  f({\n     a\n    b", paste: "  f({\n    a"},
	{name: "a first word or a shallow line", before: "\tfirst()\n", old: "first() ", new: "first()\n\tsecond()", paste: "first()"},
	{name: "a raw string", before: "\tx := 1\n", old: "    x := 1", new: "    x := `\n    a: 1\n`", paste: "\tx := 1"},
	{name: "a heredoc", before: "f() {\n  one\n  two\n}\n", old: "one\ntwo", new: "cat <<EOF\nhi\nEOF", paste: "  one\n  two"},
	{name: "a YAML item in wider levels", before: "a:\n    b: 1\n", old: "a:\n  b: 1", new: "a:\n  - b: 1\n    c: 2", paste: "a:\n    b: 1"},
	{name: "a recipe would lose its tab", path: "Makefile", before: "if\n  A = 1\n", old: "\tA = 1", new: "\tA = 1\nall:\n\tcc", paste: "  A = 1"},
	{name: "empty fields", path: "f.tsv", before: "one\t\t\ntwo\n", old: "one\ntwo", paste: "one\t\t\ntwo"},
}

func TestRefused(t *testing.T) {
	for _, c := range refusals {
		t.Run(c.name, func(t *testing.T) {
			path := cmp.Or(c.path, "f.txt")
			message := refused(t, memory{path: c.before}, Edit{Path: path, Old: c.old, New: cmp.Or(c.new, "changed"), All: c.all})
			t.Log(message)
			wantSays(t, message, c.says...)
			if got, _ := pasted(message); got != c.paste {
				t.Errorf("offered %q, want %q", got, c.paste)
			}
		})
	}
}

func TestADeletionThatStrandsIndentationSaysSo(t *testing.T) {
	files := memory{"f.py": "def f():\n    x = 1\n    return 2\n"}
	wantSays(t, prepared(t, files, Edit{Path: "f.py", Old: "x = 1\n"}).Summary(), "added to that of the next line")
	if got := prepared(t, files, Edit{Path: "f.py", Old: "    x = 1\n"}).Summary(); got != "edited f.py:2" {
		t.Errorf("got %q", got)
	}
}
