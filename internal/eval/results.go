package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"squiggle/internal/eval/suite"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/trace"
	"squiggle/internal/workspace/blob"
)

const (
	resultsVersion = 1
	resultsFile    = "results.jsonl"
)

// An Outcome is how a trial ended.
type Outcome string

const (
	Solved   Outcome = "solved"
	Unsolved Outcome = "unsolved"
	TimedOut Outcome = "timeout"
	// Broken is a trial that says nothing of the agent, since its host or setup failed. It counts in no measure.
	Broken Outcome = "error"
)

// A Result is one line of the results: one trial. A nil measure is not known.
type Result struct {
	Version int    `json:"version"`
	Task    string `json:"task"`
	Arm     string `json:"arm"`
	Place   int    `json:"armPlace"` // in the suite, from 1
	Repeat  int    `json:"repeat"`
	Digests `json:"digests"`

	Outcome Outcome `json:"outcome"`
	// Reason is given for any other outcome than Solved.
	Reason  string    `json:"reason,omitempty"`
	Started time.Time `json:"started"`
	Host    string    `json:"host,omitempty"`
	// Traced is set if squiggle recorded a session, which shows that its hooks ran.
	Traced bool `json:"traced"`

	ErrorsLeft  *int    `json:"errorsLeft"`
	MissedEdits *int    `json:"missedEdits"`
	Steps       *int    `json:"steps"`
	Tokens      *int    `json:"tokens"`
	Seconds     float64 `json:"seconds"`
}

// A key names a trial.
type key struct {
	task, arm string
	repeat    int
}

func (r Result) key() key { return key{r.Task, r.Arm, r.Repeat} }

func (k key) String() string { return fmt.Sprintf("%s %s #%d", k.task, k.arm, k.repeat) }

// ResultsOf is the folder for a suite's results unless the user names another. It is outside any repository.
func ResultsOf(name string) string {
	if name != suite.Builtin {
		name = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)) + "-" + blob.Sum([]byte(fspath.Real(name)))[:8]
	}
	return filepath.Join(fspath.State(), "evals", name)
}

// Results are those in one folder.
type Results struct {
	Folder string
	// Trials has the last result of each trial, in the order in which they were first run.
	Trials []Result
	// Damaged counts the lines that are not results.
	Damaged int
}

// ReadResults reads a folder of results, or its file, or those of a suite that is given by name or file.
func ReadResults(name string) (Results, error) {
	folder := ResultsOf(name)
	if name != suite.Builtin && fspath.IsDir(name) {
		folder = name
	} else if filepath.Base(name) == resultsFile {
		folder = filepath.Dir(name)
	}
	results, err := readResults(folder)
	if err == nil && len(results.Trials) == 0 {
		err = message.New("there are no results of %s", name).
			WithHelp("give the suite that `squiggle eval run` ran, or the folder that --out named")
	}
	return results, err
}

func readResults(folder string) (Results, error) {
	results, at := Results{Folder: folder}, map[key]int{}
	text, err := os.ReadFile(filepath.Join(folder, resultsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return results, err
	}
	for line := range bytes.Lines(text) {
		var r Result
		err := json.Unmarshal(line, &r)
		switch i, again := at[r.key()]; {
		case len(bytes.TrimSpace(line)) == 0:
		case r.Version > resultsVersion:
			return results, message.New("the results in %s are of version %d, and this squiggle knows version %d", folder, r.Version,
				resultsVersion).WithHelp("upgrade squiggle")
		case err != nil || !r.valid():
			results.Damaged++
		case again:
			results.Trials[i] = r
		default:
			at[r.key()] = len(results.Trials)
			results.Trials = append(results.Trials, r)
		}
	}
	return results, nil
}

func (r Result) valid() bool {
	return r.Version > 0 && suite.ValidName(r.Task) && suite.ValidName(r.Arm) &&
		(r.Outcome == Solved || r.Outcome == Unsolved || r.Outcome == TimedOut || r.Outcome == Broken)
}

// lockResults keeps other runs out of a folder, which it makes.
func lockResults(folder string) (*flock.Flock, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, "lock"), flock.SetPermissions(0o600))
	held, err := lock.TryLock()
	if err == nil && !held {
		err = message.New("another run is writing to %s", folder).WithHelp("wait for it, or give this one a folder of its own with --out")
	}
	return lock, err
}

// appendTo returns once the result is on the disk.
func (r Result) appendTo(folder string) error {
	f, err := os.OpenFile(filepath.Join(folder, resultsFile), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	r.Version = resultsVersion
	return errors.Join(trace.EndLine(f), json.NewEncoder(f).Encode(r), f.Sync(), f.Close())
}
