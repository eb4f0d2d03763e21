package lsp

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"squiggle/lint"
)

var classMutations = []mutation{
	{"body", `(?m)^( {8,})(return [^\n]*;)`, "${1}{ }\n$1$2"},
	{"body", `(?m)^( {8,}[^\n*/]*)\btrue\b`, "${1}false"},
	{"body error", `(?m)^( {8,}return )([a-z_]\w+)`, "${1}${2}Gone"},
	{"parameter", `(?m)^( +(?:public|internal|protected) [^\n=(]*\()(\w)`, "${1}char extra, $2"},
	{"type", `(?m)^( +(?:public|internal|protected|private) (?:static |final |readonly )*)(?:boolean|bool|int|String|string) `, "${1}long "},
	{"rename", `(?m)^( *(?:[a-z]+ )+(?:class|interface|enum) \w+)`, "${1}2"},
	{"member", `(?m)^( +(?:public|internal|protected) [^\n=(]* \w{4,})(\(| \{| =)`, "${1}2$2"},
	{"visibility", `(?m)^( +)(?:public|internal|protected) ([^\n=]*\()`, "${1}private $2"},
	{"static", `(?m)^( +(?:public|internal) )static ([^\n=]*\()`, "$1$2"},
	{"supertype", `(?m)^( *(?:[a-z]+ )+class \w+) (?:extends|implements|:) [\w.<>, ]+\b`, "$1"},
	{"import", `(?m)^(?:import|using) [\w. ]+;\r?\n`, ""},
	{"deletion", "", ""},
}

// A compiledReference has a process that compiles a whole project of Java or C# afresh on request, and the project's own build.
type compiledReference struct {
	*reference
	build    []string
	requests io.Writer
	answers  *bufio.Scanner
	// known has the errors of each version of the project that was compiled.
	known map[string][]lint.Diagnostic
	// clean is set if the last cold run found no error, and untimed counts the edits since a build was timed.
	clean   bool
	untimed int
}

// newCompiledReference takes Java's class path from SQUIGGLE_STUDY_CLASSPATH, so that it owes nothing to ours.
func newCompiledReference(base *reference) *compiledReference {
	r, dir := &compiledReference{reference: base}, copyProject(base.t, filepath.Join("testdata", "oracle"))
	oracle := r.command("java", "-XX:TieredStopAtLevel=1", filepath.Join(dir, "Cold.java"), os.Getenv("SQUIGGLE_STUDY_CLASSPATH"))
	switch {
	case r.language == "csharp":
		record := filepath.Join(dir, "record")
		r.build, oracle = []string{"dotnet", "build", "--no-restore"}, r.command("dotnet", filepath.Join(dir, "out", "Cold.dll"), record)
		r.t.Cleanup(func() { _ = exec.Command("dotnet", "build-server", "shutdown").Run() })
		r.must("dotnet", "build", dir, "-o", filepath.Join(dir, "out"))
		r.must("dotnet", "build", "-m:1", "-p:ProvideCommandLineArgs=true", "-p:Record="+record,
			"-p:CustomAfterMicrosoftCommonTargets="+filepath.Join(dir, "record.targets"))
	case exists(filepath.Join(r.root, "pom.xml")):
		r.build = []string{"mvn", "--offline", "--quiet", "test-compile"}
	default:
		r.build = []string{"gradle", "--offline", "--quiet", "testClasses"}
		r.t.Cleanup(func() { _ = exec.Command("gradle", "--stop").Run() })
	}
	in, errIn := oracle.StdinPipe()
	out, errOut := oracle.StdoutPipe()
	if err := cmp.Or(errIn, errOut, oracle.Start()); err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = oracle.Wait() })
	r.requests, r.answers, r.known = in, bufio.NewScanner(out), map[string][]lint.Diagnostic{}
	return r
}

func (r *compiledReference) must(argv ...string) {
	if out, err := r.command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
		r.t.Fatalf("%s: %v\n%s", argv, err, out)
	}
}

// incremental makes an edit. Now and then, when the project was sound and so could be built first, it times the build that follows.
func (r *compiledReference) incremental(e fileEdit) time.Duration {
	every, _ := strconv.Atoi(os.Getenv("SQUIGGLE_STUDY_BUILD_EVERY"))
	r.untimed++
	if !r.clean || r.untimed < every {
		e.apply(r.t, r.root)
		return 0
	}
	r.untimed = 0
	r.must(r.build...)
	e.apply(r.t, r.root)
	start := time.Now()
	_ = r.command(r.build[0], r.build[1:]...).Run() // It fails when it finds errors.
	return time.Since(start)
}

func (r *compiledReference) cold() []lint.Diagnostic {
	version := r.digest()
	if _, ok := r.known[version]; !ok {
		r.known[version] = r.compile()
	}
	r.clean = len(r.known[version]) == 0
	return r.known[version]
}

func (r *compiledReference) compile() (list []lint.Diagnostic) {
	_, _ = io.WriteString(r.requests, "\n") // A failure shows in the answer.
	for r.answers.Scan() {
		fields := strings.SplitN(r.answers.Text(), "\t", 5)
		if len(fields) < 5 {
			return list
		}
		line, _ := strconv.Atoi(fields[1])
		character, _ := strconv.Atoi(fields[2])
		list = append(list, r.diagnostic(fields[0], position{line, character}, fields[3], fields[4]))
	}
	r.t.Fatal("the oracle has ended")
	return nil
}
