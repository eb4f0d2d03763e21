package daemon

import (
	"context"
	"encoding/json"
	"io"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/service"
	"squiggle/internal/wire"
)

// Once serves one request in this process, for where no daemon can run.
// What the next one needs goes through the state folder.
func Once(ctx context.Context, in io.Reader, out io.Writer) error {
	var request wire.Request
	if err := json.NewDecoder(io.LimitReader(in, maxRequest)).Decode(&request); err != nil {
		return err
	}
	if request.GuardOnly {
		return json.NewEncoder(out).Encode(service.Guard(ctx, request))
	}
	lock, err := acquire(ctx, request.Root, func() bool { return wire.Running(request.Root) })
	if err != nil {
		return err
	}
	if lock == nil { // another caller could start a daemon, and that has the state
		answer, err := wire.AskRunning(ctx, request)
		if err != nil {
			return err
		}
		defer answer.Delivered()
		return json.NewEncoder(out).Encode(answer.Reply)
	}
	defer lock.Close()
	s := service.Open(request.Root, service.Options{StateDir: fspath.StateOf(request.Root)})
	reply, _ := s.Handle(ctx, request)
	if err := s.Close(); err != nil && fspath.FirstTime(request.Caller.Session+"unsaved") {
		reply.User = append(reply.User, message.New("its state cannot be saved, so changes are not checked: %v", err))
	}
	return json.NewEncoder(out).Encode(reply)
}
