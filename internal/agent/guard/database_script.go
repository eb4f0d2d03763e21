package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/shell"
	"squiggle/internal/textfile"
)

// A script is the statements that a database client is given: in its arguments, on its input and in files.
type script struct {
	j          *judge
	in         invocation
	client     string
	statements []statement
	carriers   []string // the arguments that hold statements or name their files
	disposable bool     // it works on a file that holds nothing to lose

	database string
	created  map[string]bool // the tables that it has made
	begun    int             // how many statements came before the open transaction, or -1
	files    int
}

const (
	// In the strings of these clients a backslash is text, and # is no comment.
	standardClients = "psql pgcli sqlite3 sqlite litecli duckdb sqlcmd"
	// These take a database file as their first operand.
	fileClients = "sqlite3 sqlite litecli duckdb"
	// These cannot roll back a DROP or TRUNCATE.
	autocommitClients = "mysql mariadb mycli"

	scriptEndings = ".sql .psql .pgsql .ddl .cql .js"
	// Only so many files are read, and only their starts, where a dump has its DROP statements.
	maxScriptFiles, maxScriptSize = 32, 256 << 10
)

func (j *judge) scriptOf(in invocation, args []string) *script {
	s := &script{j: j, in: in, client: shell.Program(args[0]), created: map[string]bool{}, begun: -1}
	for i, word := range args[1:] {
		value := optionValue(word)
		switch {
		case shell.Among(filepath.Ext(value), scriptEndings) && !strings.ContainsAny(value, " \n"),
			args[i] == "--file", args[i] == "-f" && s.client == "psql":
			s.readFile(in.Path(value))
			s.carriers = append(s.carriers, word)
		case strings.ContainsAny(value, "(;"):
			s.carriers = append(s.carriers, word)
			fallthrough
		default:
			s.read(value)
		}
		if !shell.Known(word) { // as in -c "$(cat reset.sql)"
			s.readFiles(in.Substituted())
		}
	}
	s.read(in.Stdin.Text)
	if !shell.Known(in.Stdin.Text) {
		s.readFiles(in.Stdin.Sources)
	}
	if shell.Among(s.client, fileClients) {
		s.disposable = s.isDisposable(shell.Parse(args[1:], "-cmd -init -separator -nullvalue -c -s -f").Operand(0))
	}
	return s
}

// optionValue gives the value that is attached to an option, or else the word.
func optionValue(word string) string {
	switch name, value, assigns := strings.Cut(word, "="); {
	case assigns && strings.HasPrefix(name, "--") && !strings.ContainsAny(name, " \n"):
		return value
	case len(word) > 2 && shell.Among(word[:2], "-c -e -f -q -Q"):
		return word[2:]
	}
	return word
}

// isDisposable reports whether a database file is in memory, in a temporary folder, or one that the script builds anew.
func (s *script) isDisposable(name string) bool {
	if name == "" || name == ":memory:" {
		return true
	}
	path := followed(s.in.Path(name))
	return s.in.outer == nil && shell.Known(path) && (s.j.zoneOf(path) == scratch ||
		len(s.j.tree.contents(path)) == 0 && slices.ContainsFunc(s.statements, func(st statement) bool { return st.words[0] == "create" }))
}

func (s *script) readFiles(paths []string) {
	for _, path := range paths {
		if shell.Among(filepath.Ext(path), scriptEndings) || len(paths) == 1 {
			s.readFile(path)
		}
	}
}

func (s *script) readFile(path string) {
	s.files++
	if s.files > maxScriptFiles || !shell.Known(path) || s.j.ctx.Err() != nil {
		return
	}
	if written, ok := s.j.tree.written[followed(path)]; ok {
		s.read(written.Text)
	} else if text, _, err := textfile.Decode(readStart(path, maxScriptSize)); err == nil && s.j.policy.Marks(path).Secret == nil {
		s.read(string(text))
	}
}

// read takes in statements. It leaves out those that are rolled back, and those on what the script itself has made.
func (s *script) read(text string) {
	var all [][]string
	for _, words := range splitStatements(text, !shell.Among(s.client, standardClients)) {
		all = append(append(all, words), clauses(words)...)
	}
	for _, words := range all {
		st := statement{words, s.database}
		kind, name := st.object()
		switch verb := strings.ToLower(words[0]); {
		case len(words) > 1 && shell.Among(verb, `\i \ir \include \. .read source`):
			s.readFile(s.in.Path(strings.Trim(words[1], `"'`)))
		case len(words) > 1 && shell.Among(verb, `\c \connect use`):
			s.database = words[1]
		case verb == "begin" || verb == "start":
			s.begun = len(s.statements)
		case verb == "rollback" && len(words) < 3 && s.begun >= 0 && !shell.Among(s.client, autocommitClients):
			s.statements, s.begun = s.statements[:s.begun], -1
		case verb == "commit" || verb == "end":
			s.begun = -1
		case verb != "create" && s.created[name] && shell.Among(kind, "table from") && !slices.Contains(words, ","):
		default:
			if verb == "create" && kind == "table" && !slices.Contains(words[:min(len(words), 6)], "exists") {
				s.created[name] = true
			}
			s.statements = append(s.statements, st)
		}
	}
}

// isForTests reports whether a statement works on a database that is for tests, or holds nothing to lose.
func (s *script) isForTests(st statement) bool {
	kind, name := st.object()
	switch qualifier, _, qualified := strings.Cut(name, "."); {
	case s.disposable, qualified && isTestName(qualifier), kind == "schema" && isTestName(name):
		return true
	case shell.Among(kind, "database keyspace") && shell.Known(name):
		return isTestName(name)
	case st.database != "":
		return isTestName(st.database)
	}
	return s.in.targetsTests(s.carriers)
}
