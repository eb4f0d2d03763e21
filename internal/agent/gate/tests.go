package gate

import (
	"context"

	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
)

// testAtStop runs the tests and criteria that bear on a stop.
func (g Gate) testAtStop(ctx context.Context, r *request.Request) (results report.TestResults) {
	if !r.Agent.Goal().Open() && len(r.Settings.Verify) == 0 {
		return results
	}
	b := g.newRun(r)
	results.Tests = b.configured(ctx, b.changed)
	results.Criteria, results.Questions = b.criteria(ctx)
	return results
}
