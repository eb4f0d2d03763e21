package verify

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"squiggle/internal/lazy"
	"squiggle/internal/verify/runners"
	"squiggle/internal/workspace/blob"
)

// This file has what is peculiar to a run that nobody asked for.

// A Refusal records that some of a suite's tests overran their time, or need a service, so that they are not tried at every stop.
type Refusal struct {
	Why   string
	Until time.Time
	// Tries has the Targets of each such run.
	Tries [][]string
}

const (
	// The first refusal is short, since the machine may only have been busy, or asleep.
	firstRefusal, laterRefusals = 20 * time.Minute, 24 * time.Hour
	// mostTries is how many selections of one suite are tried before all are given up.
	mostTries = 3
)

func refusalFile(cache, name string) string {
	return filepath.Join(cache, "verify", "refused-"+blob.Sum([]byte(name))[:16])
}

// Refused gives the last record for a command's name in a lint.Site's Cache. It has no Tries once it has lapsed.
func Refused(cache, name string) (r Refusal) {
	text, _ := os.ReadFile(refusalFile(cache, name))
	_ = json.Unmarshal(text, &r) // a missing or damaged one costs a try
	if time.Now().After(r.Until) {
		r.Tries = nil
	}
	return r
}

// covers reports whether a selection has all the tests of one that was given up.
func (r Refusal) covers(targets []string) bool {
	return len(r.Tries) >= mostTries || slices.ContainsFunc(r.Tries, func(tried []string) bool {
		leftOut := func(target string) bool { return !slices.Contains(targets, target) }
		return !slices.Equal(tried, building) && (targets == nil || tried != nil && !slices.ContainsFunc(tried, leftOut))
	})
}

// building stands for the targets of a run that did not get past its build. The next goes on from there.
var building = []string{"(build)"}

// unasked wraps a verdict with the record of refusals.
func (t *verification) unasked(verdict func() (Result, error)) (Result, error) {
	refusal := Refused(t.site.Cache, t.command.Name)
	if refusal.covers(t.command.Targets) {
		return Result{Unchecked: refusal.Why}, nil
	}
	result, err := verdict()
	tried := t.command.Targets
	switch {
	case errors.Is(err, errTimeout) && t.first == nil:
		refusal.Why = "it takes too long to run unasked; a [[verify]] entry in .squiggle.toml would give it up to 9 minutes"
		if t.stillBuilding {
			tried = building
		}
	case err == nil && len(result.New) == 0 && t.needsOnlyAService():
		refusal.Why = "it seems to need a service, which the sandbox hides; " +
			"a [[verify]] entry in .squiggle.toml with network = true would run it"
	case err != nil && t.first == nil:
		return result, fmt.Errorf("%w; a [[verify]] entry in .squiggle.toml can say how to run the tests", err)
	default:
		return result, err
	}
	lasts := firstRefusal
	if time.Since(refusal.Until) < laterRefusals && !t.stillBuilding {
		lasts = laterRefusals
	}
	refusal.Until, refusal.Tries = time.Now().Add(lasts), append(refusal.Tries, tried)
	text, _ := json.Marshal(refusal)
	result.Unchecked = refusal.Why
	return result, os.WriteFile(refusalFile(t.site.Cache, t.command.Name), text, 0o600)
}

func (t *verification) needsOnlyAService() bool {
	return t.first != nil && !t.first.passed && !t.first.AnyPassed() && slices.ContainsFunc(t.first.Failures, func(f runners.Failure) bool {
		return t.needsService(f) || noNetwork().MatchString(f.Message) && f.Test != ""
	})
}

var (
	// noVariable matches a complaint of a variable that the agent's shell, or a secret file, may well have.
	noVariable = lazy.Regexp(`(?i:environment variable|env var)|KeyError: '[A-Z][A-Z\d_]+'|\bNotPresent\b|` +
		`\b[A-Z][A-Z\d]*_[A-Z\d_]+\b.{0,12}\b(?:not set|unset|required|missing|must be|not defined|not found)|` +
		`(?i:missing|set) \$?[A-Z]+_[A-Z]`)
	noModule  = lazy.Regexp(`No module named '(\w+)'|Cannot find (?:module|package) '(@?\w[\w-]*)`)
	assertion = lazy.Regexp(`(?i)assert|expect|\b(?:want|got)\b`)
)

// excuseStrangers takes from the new failures those that may only show what an unasked run lacks:
// the user's variables and secrets, and for a test that has never passed in one, packages and services.
func (t *verification) excuseStrangers(v *verdict) {
	v.introduced = slices.DeleteFunc(v.introduced, func(f runners.Failure) bool {
		untried, module := t.inNewSuite(f) || t.arrived(f), noModule().FindStringSubmatch(f.Message)
		likeOld := func(old runners.Failure) bool { return f.Message != "" && sameMessage(old, f) }
		switch {
		case assertion().MatchString(f.Message):
			return false
		case noVariable().MatchString(f.Message):
			v.markUnknown("it may need a variable or a secret file, which tests that nobody asked for do not get", f)
		case untried && module != nil:
			v.markUnknown(module[1]+module[2]+" is not installed where it ran", f)
		case untried && (t.needsService(f) || slices.ContainsFunc(v.old, likeOld)):
			v.markUnknown("it may need a service, which the sandbox hides", f)
		default:
			return false
		}
		return true
	})
}
