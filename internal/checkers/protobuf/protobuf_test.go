package protobuf_test

import (
	"fmt"
	"slices"
	"testing"

	"squiggle/internal/checkers/protobuf"
	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

const head = "syntax = \"proto3\";\npackage bank;\n"

var files = map[string]string{
	"proto/bank/fee.proto": head + "message Fee {\n  int64 cents = 1;\n}\n",
	"proto/bank/all.proto": head + "import public \"bank/fee.proto\";\n",
	"proto/bank/pay.proto": head + "import \"bank/all.proto\";\nimport \"google/protobuf/timestamp.proto\";\n" +
		"message Pay {\n  Fee fee = 1;\n  google.protobuf.Timestamp at = 2;\n}\n",
	"proto/api/api.proto": head + "import \"google/api/annotations.proto\";\nmessage In {}\n" +
		"service S {\n  rpc Get(In) returns (In) { option (google.api.http) = { get: \"/\" }; }\n}\n",
	"other/bank/fee.proto": "syntax = \"proto3\";\nmessage Other {}\n",
}

func TestAChangeIsFollowedThroughImports(t *testing.T) {
	ws, err := workspace.Open(testenv.Project(t, files), workspace.Options{Sweep: true})
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	before, _ := ws.Sync()
	for _, c := range []struct {
		name, path, text string
		want             []string
	}{
		{"a sound change", "proto/bank/fee.proto", "\ufeff" + head + "message Fee {\r\n  int64 days = 2;\r\n}\r\n", nil},
		{"a number used twice", "proto/bank/fee.proto", head + "message Fee {\n  int64 a = 1;\n  int64 b = 1;\n}\n",
			[]string{"proto/bank/fee.proto:5", "skip proto/bank/all.proto", "skip proto/bank/pay.proto"}},
		{"a rename behind a public import", "proto/bank/fee.proto", head + "message Charge {}\n", []string{"proto/bank/pay.proto:6"}},
		{"a file of the same name elsewhere", "other/bank/fee.proto", "syntax = \"proto3\";\n", nil},
		{"a syntax error", "proto/bank/pay.proto", head + "message Pay {\n  Fee fee 1;\n}\n",
			[]string{"proto/bank/pay.proto:4", "skip proto/bank/pay.proto"}},
		{"an import from a registry", "proto/api/api.proto", files["proto/api/api.proto"] + "message Out { google.api.Body b = 1; }\n",
			[]string{"skip proto/api/api.proto"}},
		{"a type of the same package from an absent folder", "proto/api/api.proto",
			head + "import \"shared/money.proto\";\nmessage Out { Money m = 1; }\n", []string{"skip proto/api/api.proto"}},
		{"an error beside an import from a registry", "proto/api/api.proto", files["proto/api/api.proto"] + "message Out { Inn in = 1; }\n",
			[]string{"proto/api/api.proto:8", "skip proto/api/api.proto"}},
	} {
		after := before.With(map[string]*workspace.File{c.path: workspace.NewFile(c.path, []byte(c.text))})
		out, err := lint.Compare(t.Context(), protobuf.Checker{}, lint.Change{Before: before, After: after, Paths: []string{c.path}})
		var got []string
		for _, f := range out.New {
			got = append(got, fmt.Sprint(f.Path, ":", f.Line))
		}
		for _, s := range out.Skipped {
			got = append(got, "skip "+s.Path)
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+v, %v; want %v", c.name, out, err, c.want)
		}
	}
}
