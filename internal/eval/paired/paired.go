// Package paired estimates a mean difference from pairs of trials, of which there may be few.
package paired

import (
	"math"
	"math/rand/v2"
	"slices"
)

// An Interval is a 95% confidence interval.
type Interval struct{ Low, High float64 }

// Enough is the fewest pairs in which chance can be ruled out: five that all lean one way occur once in 16 times.
const Enough = 6

// Estimate gives an interval for the mean of two or more differences. It spans two others:
//
//   - The values that the sign-flip test does not reject. That test is exact when the arms are
//     alike, whatever the measure's distribution, so 0 is wrongly left out at most 5% of the time.
//     With fewer than Enough pairs it rejects nothing, and Student's interval, stretched to 0, stands in.
//   - The normal interval after two made-up pairs are added, one each way, of the usual size of a difference.
//     Without it, a rare event that was not seen would look impossible. For a rate this is Bonett and Price's interval.
func Estimate(differences []float64) Interval {
	size := usualSize(differences)
	padded := around(append([]float64{-size, size}, differences...), 1.96, 0)
	var other Interval
	if n := len(differences); n >= Enough {
		other = signFlip(differences)
	} else {
		student := [Enough]float64{2: 12.706, 4.303, 3.182, 2.776}
		other = around(differences, student[n], 1)
		other = Interval{min(other.Low, 0), max(other.High, 0)}
	}
	return Interval{min(padded.Low, other.Low), max(padded.High, other.High)}
}

// usualSize is the mean size of the differences that are not 0, and at least 1.
func usualSize(differences []float64) float64 {
	sum, count := 0.0, 0.0
	for _, difference := range differences {
		if difference != 0 {
			sum, count = sum+math.Abs(difference), count+1
		}
	}
	return max(1, sum/max(1, count))
}

// Mean is that of one or more values.
func Mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value
	}
	return mean / float64(len(values))
}

// around reaches a number of standard errors to each side of the mean. lost is the degrees of freedom lost.
func around(values []float64, errors float64, lost int) Interval {
	mean, squares := Mean(values), 0.0
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	reach := errors * math.Sqrt(squares/float64((len(values)-lost)*len(values)))
	return Interval{mean - reach, mean + reach}
}

// Up to 2^exactBits sign patterns are all tried. Of more, that many are drawn, always the same ones.
const exactBits = 12

// signFlip inverts the test. Flipping a subset changes the sign of the test's
// statistic at that subset's mean, so the bounds are quantiles of those means.
func signFlip(values []float64) Interval {
	random := rand.New(rand.NewPCG(1, 1))
	patterns := 1 << min(len(values), exactBits)
	means := make([]float64, 0, patterns)
	for len(means) < patterns-1 {
		bits, sum, count := uint64(len(means)+1), 0.0, 0.0
		for i, value := range values {
			if len(values) > exactBits && i%64 == 0 {
				bits = random.Uint64()
			}
			taken := float64(bits & 1)
			bits, sum, count = bits>>1, sum+taken*value, count+taken
		}
		if count > 0 {
			means = append(means, sum/count)
		}
	}
	slices.Sort(means)
	tail := patterns / 40
	return Interval{means[tail-1], means[len(means)-tail]}
}

// Chance is the probability that a fair coin falls one given way at least `these` times in these+others throws.
func Chance(these, others int) (p float64) {
	logFactorial := func(n int) float64 { v, _ := math.Lgamma(float64(n + 1)); return v }
	for n, k := these+others, these; k <= n; k++ {
		p += math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) - float64(n)*math.Ln2)
	}
	return p
}
