package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"squiggle/internal/testenv"
)

// A hostJob is a run of the real Claude Code against a scripted model.
// Both run in a network namespace that has only loopback, and the host gets no variable of ours.
type hostJob struct {
	Argv, Env []string
	Dir       string
	// Lanes are the turns of the main agent, under "", and of each subagent whose prompt has the key in it.
	Lanes map[string][]turn
}

// A turn is some tool calls. With none, the model says that it is done.
type turn []toolUse

type toolUse struct {
	Name  string
	Input args
}

func use(name string, input args) turn { return turn{{name, input}} }

// A hostRun has, for each lane, what the model was sent first, and then after each of its turns.
type hostRun struct {
	Seen          map[string][]string
	Output, Error string
}

const insideVariable = "SQUIGGLE_TEST_INSIDE_NAMESPACE"

func (w *world) claude(lanes map[string][]turn, arguments ...string) hostRun {
	w.t.Helper()
	host := testenv.Installed(w.t, "claude/node_modules/@anthropic-ai/claude-code-linux-x64/claude")
	home := filepath.Join(w.top, "home")
	job := hostJob{Argv: append([]string{host}, arguments...), Dir: w.root, Lanes: lanes, Env: append([]string{
		"PATH=" + strings.Join([]string{bin, filepath.Dir(testenv.Tool(w.t, "go")), "/usr/bin", "/bin"}, ":"),
		"HOME=" + home, "CLAUDE_CONFIG_DIR=" + filepath.Join(home, ".claude"), "TMPDIR=" + home, "SHELL=/bin/bash",
		"SQUIGGLE_HOME=" + filepath.Join(w.top, "state"), "SQUIGGLE_WAIT=1m",
		"ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}, goCache...)}
	flags := "-rn"
	if os.Geteuid() == 0 {
		flags = "-n"
	}
	if err := exec.Command(testenv.Tool(w.t, "unshare"), flags, "true").Run(); err != nil {
		testenv.Missing(w.t, "no network namespace can be made here")
	}
	self, _ := os.Executable()
	input, _ := json.Marshal(job)
	cmd := exec.Command(testenv.Tool(w.t, "unshare"), flags, self)
	cmd.Env, cmd.Stdin, cmd.Stderr = []string{insideVariable + "=" + testenv.Tool(w.t, "ip")}, bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	w.must(err)
	var run hostRun
	w.must(json.Unmarshal(output, &run))
	if run.Error != "" {
		w.t.Fatalf("the host: %s\n%s", run.Error, run.Output)
	}
	return run
}

// insideNamespace is the main function of the test binary when it runs a hostJob.
func insideNamespace() int {
	var job hostJob
	interfaces, _ := net.Interfaces()
	if len(interfaces) != 1 || json.NewDecoder(os.Stdin).Decode(&job) != nil || exec.Command(os.Getenv(insideVariable), "link", "set", "lo", "up").Run() != nil {
		fmt.Fprintln(os.Stderr, "refusing to run a host without a job and a network of loopback alone")
		return 1
	}
	m := &model{lanes: job.Lanes, seen: map[string][]string{}}
	server := httptest.NewServer(m)
	defer server.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, job.Argv[0], job.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = job.Dir, append(job.Env, "ANTHROPIC_BASE_URL="+server.URL), 5*time.Second
	output, err := cmd.CombinedOutput()
	run := hostRun{Seen: m.seen, Output: string(output)}
	if err != nil {
		run.Error = err.Error()
	}
	// In a user namespace the daemon has another user's socket, so it has to be stopped from here.
	stop := exec.Command(filepath.Join(strings.Split(strings.TrimPrefix(job.Env[0], "PATH="), ":")[0], "squiggle"), "daemon", "stop")
	stop.Dir, stop.Env = job.Dir, job.Env
	if stop.Run() != nil || json.NewEncoder(os.Stdout).Encode(run) != nil {
		return 1
	}
	return 0
}

// A model answers the Messages API from a script.
type model struct {
	mu    sync.Mutex
	lanes map[string][]turn
	seen  map[string][]string
	ids   int
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content any
		}
	}
	if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var next turn
	if len(request.Tools) > 0 { // and so not a request for a title or the like
		var lane, fresh string
		for key := range m.lanes {
			if key != "" && strings.Contains(textOf(request.Messages[0].Content), key) {
				lane = key
			}
		}
		for _, message := range request.Messages {
			if fresh += textOf(message.Content); message.Role == "assistant" {
				fresh = ""
			}
		}
		if len(m.seen[lane]) == 0 {
			fresh += fmt.Sprintf("%s", request.Tools)
		}
		if m.seen[lane] = append(m.seen[lane], fresh); len(m.lanes[lane]) > 0 {
			next, m.lanes[lane] = m.lanes[lane][0], m.lanes[lane][1:]
		}
	}
	m.stream(w, request.Model, next)
}

func textOf(content any) (text string) {
	switch content := content.(type) {
	case string:
		return content + "\n"
	case []any:
		for _, block := range content {
			text += textOf(block)
		}
	case map[string]any:
		return textOf(content["text"]) + textOf(content["content"])
	}
	return text
}

func (m *model) stream(w http.ResponseWriter, name string, calls turn) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, fields args) {
		fields["type"] = kind
		data, _ := json.Marshal(fields)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
	block := func(i int, start, delta args) {
		send("content_block_start", args{"index": i, "content_block": start})
		send("content_block_delta", args{"index": i, "delta": delta})
		send("content_block_stop", args{"index": i})
	}
	m.ids++
	usage := args{"input_tokens": 1, "output_tokens": 1}
	send("message_start", args{"message": args{"id": fmt.Sprint("msg_", m.ids), "type": "message", "role": "assistant", "model": name, "content": []args{}, "usage": usage}})
	reason := "tool_use"
	if len(calls) == 0 {
		reason = "end_turn"
		block(0, args{"type": "text", "text": ""}, args{"type": "text_delta", "text": "done"})
	}
	for i, call := range calls {
		input, _ := json.Marshal(call.Input)
		block(i, args{"type": "tool_use", "id": fmt.Sprintf("toolu_%d_%d", m.ids, i), "name": call.Name, "input": args{}},
			args{"type": "input_json_delta", "partial_json": string(input)})
	}
	send("message_delta", args{"delta": args{"stop_reason": reason}, "usage": usage})
	send("message_stop", args{})
}
