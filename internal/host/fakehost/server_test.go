package fakehost

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

func TestExchange(t *testing.T) {
	for script, want := range map[string]string{
		`echo '{"method":"log"}'; echo '{"id":1,"result":7}'`: "7",
		`echo '{"id":1,"error":{"message":"no"}}'`:            `protocol error: {"message":"no"}`,
		`echo banner`: "it ended, or wrote something other than JSON",
		`exit 1`:      "it ended, or wrote something other than JSON",
	} {
		s, err := Start(context.Background(), exec.Command(testenv.Tool(t, "sh"), "-c", "read request; "+script))
		if err != nil {
			t.Fatal(err)
		}
		result, err := s.Exchange([]byte("{\n\"id\": 1}"))
		got := string(result)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gave %s", script, got)
		}
		_ = s.Close() // the script's status is not under test
	}
}

func TestTheEndOfTheContextEndsTheWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, err := Start(ctx, exec.Command(testenv.Tool(t, "sh"), "-c", "read request; read never"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	cancel()
	if result, err := s.Exchange([]byte(`{"id":1}`)); err == nil {
		t.Errorf("it gave %s", result)
	}
}
