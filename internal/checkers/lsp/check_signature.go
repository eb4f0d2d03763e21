package lsp

import (
	"context"
	"slices"
)

// A function that states no result type can change its type by any edit of its body, so by the text alone all of its users are
// affected. A server that can infer the type knows better, and gives a signature: a digest of all that can be seen of a file.

// askSignature is a spec's signature for our own server.
func askSignature(ctx context.Context, s *server, file string) (signature string) {
	_ = s.call(ctx, "squiggle/signature", s.about(file), &signature) // Without one, the file's dependents are checked.
	return signature
}

// sameSignature reports whether a changed file is known to look from outside as it did in the request's base.
func (r *run) sameSignature(file string) bool {
	now := r.verdicts[file].signature
	i := slices.IndexFunc(r.memos, func(m *memo) bool { return now != "" && len(r.lang.differences(m.tree, r.request.Base)) == 0 })
	if i < 0 {
		return false
	}
	old, _ := r.memos[i].known(r.question(file))
	return old.signature == now
}
