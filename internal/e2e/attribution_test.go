package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestAttribution plays random steps of two sessions, a subagent and the user, and compares each reply with a reference.
// SQUIGGLE_SEED plays one seed, and cuts a failure down to the steps that it needs.
func TestAttribution(t *testing.T) {
	t.Parallel()
	first, seeds, length := 1, 12, 60
	if os.Getenv("SQUIGGLE_LONG") != "" {
		seeds = 200
	}
	chosen, err := strconv.Atoi(os.Getenv("SQUIGGLE_SEED"))
	shrink := err == nil
	if shrink {
		first, seeds = chosen, 1
	}
	for seed := first; seed < first+seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			steps := randomSteps(seed, length)
			played, err := playSteps(t, steps)
			if err == nil {
				return
			}
			for i := len(played) - 2; shrink && i >= 0; i-- {
				if fewer, still := playSteps(t, slices.Delete(slices.Clone(played), i, i+1)); still != nil {
					played, err, i = fewer, still, min(i, len(fewer)-1)
				}
			}
			var log strings.Builder
			for _, step := range played {
				fmt.Fprintf(&log, "  %s\n", step.text)
			}
			t.Errorf("SQUIGGLE_SEED=%d, after\n%s%v", seed, &log, err)
		})
	}
}

// A randomStep makes its choices with a generator of its own, so that it does much the same when others are left out.
type randomStep struct {
	seed, number int
	text         string // what it did
}

func randomSteps(seed, length int) (steps []randomStep) {
	for number := range length {
		steps = append(steps, randomStep{seed: seed, number: number})
	}
	return steps
}

// playSteps gives the steps that could be taken, up to the first whose reply is wrong.
func playSteps(t *testing.T, steps []randomStep) (played []randomStep, err error) {
	s := newScenario(t)
	defer s.w.squiggle(0, "daemon", "stop")
	for _, step := range steps {
		s.random, s.number, s.log = rand.New(rand.NewPCG(uint64(step.seed), uint64(step.number))), step.number, nil
		err := pickOne(s, scenarioActions)(s, pickOne(s, s.cast))
		if errors.Is(err, errNotNow) {
			continue
		}
		step.text = strings.Join(s.log, "; ")
		played = append(played, step)
		if err != nil {
			return played, err
		}
	}
	return played, nil
}
