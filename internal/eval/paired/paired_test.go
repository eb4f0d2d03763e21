package paired

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"squiggle/internal/testenv"
)

// For differences of 1, 0 and -1 the sign-flip test is McNemar's exact test, which is a sum of binomials.
func TestRatesAgreeWithMcNemar(t *testing.T) {
	for n := 2; n <= exactBits; n++ {
		for lost := 0; lost <= n; lost++ {
			for won := 0; lost+won <= n; won++ {
				got := Estimate(slices.Concat(slices.Repeat([]float64{-1}, lost), slices.Repeat([]float64{1}, won), make([]float64, n-lost-won)))
				if (got.High < 0) != (Chance(lost, won) <= 0.025) || (got.Low > 0) != (Chance(won, lost) <= 0.025) {
					t.Errorf("%d lost and %d won of %d: %v, but p is %.4f", lost, won, n, got, Chance(lost, won))
				}
			}
		}
	}
	if got := Chance(9, 1); math.Abs(got-11.0/1024) > 1e-12 {
		t.Errorf("9 of 10 has the chance %v", got)
	}
}

// A measure draws a trial's value, for a task whose hardness is between 0 and 1, and gives its expectation.
type measure func(r *rand.Rand, hardness float64) (value, expected float64)

var measures = map[string]measure{
	"solved": func(r *rand.Rand, hardness float64) (float64, float64) { return happens(r, 1-hardness), 1 - hardness },
	"errors": func(r *rand.Rand, hardness float64) (float64, float64) { // mostly none, else several
		return happens(r, hardness/2) * float64(1+r.IntN(5)), hardness / 2 * 3
	},
	"tokens": func(r *rand.Rand, hardness float64) (float64, float64) { // a long tail, and tasks that differ twentyfold
		const spread = 0.6
		median := 1e4 * math.Exp(3*hardness)
		return median * math.Exp(spread*r.NormFloat64()), median * math.Exp(spread*spread/2)
	},
}

func happens(r *rand.Rand, chance float64) float64 {
	if r.Float64() < chance {
		return 1
	}
	return 0
}

// simulate gives how often an interval holds the truth, and how often it leaves out 0,
// when the second arm makes each task harder by a share, up to effect, of what is left.
func simulate(draw measure, tasks, repeats int, effect float64, runs int) (covered, clear float64) {
	r := rand.New(rand.NewPCG(uint64(tasks), uint64(repeats)))
	for range runs {
		var differences, truths []float64
		for range tasks {
			hardness, share := r.Float64()*r.Float64(), effect*r.Float64()
			for range repeats {
				a, expectedA := draw(r, hardness)
				b, expectedB := draw(r, hardness+share*(1-hardness))
				differences, truths = append(differences, b-a), append(truths, expectedB-expectedA)
			}
		}
		got, truth := Estimate(differences), Mean(truths)
		if got.Low <= truth && truth <= got.High {
			covered++
		}
		if got.Low > 0 || got.High < 0 {
			clear++
		}
	}
	return covered / float64(runs), clear / float64(runs)
}

func study(t *testing.T, runs int, shapes ...[2]int) {
	slack := 3 * math.Sqrt(0.05*0.95/float64(runs))
	for name, draw := range measures {
		for _, shape := range shapes {
			_, alarms := simulate(draw, shape[0], shape[1], 0, runs)
			covered, found := simulate(draw, shape[0], shape[1], 0.8, runs)
			line := fmt.Sprintf("%s, %2d tasks x %2d: false alarms %.1f%%, coverage %.1f%%, effect found %.0f%%", name, shape[0], shape[1], 100*alarms, 100*covered, 100*found)
			// Coverage is exact only for differences that are symmetric, and these are not.
			if alarms > 0.05+slack || covered < 0.9-slack || shape[0]*shape[1] >= 60 && found < 0.4 {
				t.Error(line)
			} else {
				t.Log(line)
			}
		}
	}
}

func TestSimulation(t *testing.T) { study(t, 150, [2]int{1, 3}, [2]int{3, 3}, [2]int{20, 3}) }

func TestLongSimulation(t *testing.T) {
	testenv.Long(t)
	study(t, 4000, [2]int{1, 3}, [2]int{5, 1}, [2]int{3, 3}, [2]int{1, 10}, [2]int{20, 1}, [2]int{20, 3})
}
