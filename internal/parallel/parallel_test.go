package parallel

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestEachJobIsDoneOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 10_001} {
		done := make([]int, n)
		Each(t.Context(), n, func(i int) { done[i]++ })
		if !slices.Equal(done, slices.Repeat([]int{1}, n)) {
			t.Errorf("of %d jobs, some were not done once", n)
		}
	}
}

func TestNoJobStartsAfterTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	Each(ctx, 100, func(i int) { t.Errorf("job %d ran", i) })
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "broken job") {
			t.Errorf("got %s", got)
		}
	}()
	Each(t.Context(), 100, func(int) { panic("broken job") })
}
