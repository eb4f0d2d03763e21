// Package priority lets the programs that work ahead of need yield to the user's own. It does nothing on Windows.
package priority

import "context"

type lowKey struct{}

// Low marks a context as that of work which nobody waits for.
func Low(ctx context.Context) context.Context { return context.WithValue(ctx, lowKey{}, true) }

// Lower gives a process group a low priority if ctx is marked, and reports whether it is.
func Lower(ctx context.Context, group int) bool {
	if IsLow(ctx) {
		setNice(group, lowNice)
	}
	return IsLow(ctx)
}

// IsLow reports whether a context is marked.
func IsLow(ctx context.Context) bool { return ctx.Value(lowKey{}) != nil }

// Restore undoes Lower, where the system allows it. Most allow it only to root, which is why lowNice is mild.
func Restore(group int) { setNice(group, 0) }

const lowNice = 5
