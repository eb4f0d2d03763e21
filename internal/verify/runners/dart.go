package runners

import (
	"cmp"
	"strings"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/lazy"
)

var (
	// Dart waits for `dart pub get`, which it would otherwise run itself.
	Dart = &Runner{
		Name: "dart test", SplitName: wholeName,
		Affected: wholeSuite("Dart", declared.Markers{"pubspec.yaml"}, "test", "_test.dart", way{"pubspec.yaml:sdk: flutter", ""},
			way{".dart_tool/package_config.json", dartTest}, way{".dart_tool/pub/workspace_ref.json", dartTest}),
		newReader: func(r *recorder) lineReader { return &dartReader{recorder: r} },
	}
	// Flutter prints what Dart does. It is not run unasked, since it writes to its SDK.
	Flutter = &Runner{Name: "flutter test"}
)

const dartTest = "dart test --reporter=expanded"

var (
	dartStep  = lazy.Regexp(`^(?:\d+:\d\d )?\+(\d+)(?: ~\d+)?(?: -(\d+))?: (?:\[[\w ,]+\] )?(.*)`)
	dartName  = lazy.Regexp(`^(?:loading (.+\.dart)|(?:(.+?\.dart): )?(.+?))(?: - did not complete)?( \[E\])?$`)
	dartEnd   = lazy.Regexp(`^(?:All (?:other )?tests (?:passed!|skipped\.)|Some tests failed\.)$`)
	dartFrame = lazy.Regexp(`^  (?:(?:package|dart):\S+(?: \d+:\d+)?|(\S.*\.dart) (\d+):\d+)  +\S`)
)

type dartReader struct {
	*recorder
	// loaded is the file that was last loaded. A run of one file names it nowhere else.
	loaded string
	// unloaded counts the files that did not load, which it counts as tests.
	unloaded int
}

func (d *dartReader) line(line string) {
	if m := match(line, "+", dartStep); m != nil {
		d.step(number(m[1])+number(m[2]), m[3])
	} else if line == "No tests ran." {
		d.tally(0)
	} else if len(d.ids) == 0 {
		return
	} else if m := dartFrame().FindStringSubmatch(line); m != nil {
		d.at(m[1], m[2])
		d.messageEnded = true
	} else if !d.messageEnded && strings.HasPrefix(line, "  ") {
		d.addText(strings.TrimPrefix(line, `  Failed to load "`+d.loaded+`":`))
		if d.ids[0].Test == "" {
			d.placeIn(line)
		}
	}
}

func (d *dartReader) step(ran int, text string) {
	d.flush()
	if dartEnd().MatchString(text) {
		d.tally(max(ran-d.unloaded, 0))
		d.endRound(true)
		d.loaded, d.unloaded = "", 0
	} else if m := dartName().FindStringSubmatch(text); m != nil {
		d.loaded = cmp.Or(m[1], d.loaded)
		if m[4] != "" {
			d.start(ID{cmp.Or(m[2], d.loaded), m[3]})
		}
		if m[4] != "" && m[1] != "" {
			d.unloaded++
		}
	}
}
