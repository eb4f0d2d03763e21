package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"time"

	"squiggle/internal/testenv"
)

// A hostJob is a command line that runs beside a scripted model, in a network
// namespace that has only loopback. It gets no variable of the test's own.
type hostJob struct {
	Argv, Env  []string
	Dir, Input string
	// Lanes are the turns of the main agent, under "", and of each subagent whose prompt has the key in it.
	Lanes map[string][]turn
	// Await keeps standard input open until the output has this text.
	Await string
	// Squiggle is the program that stops the job's daemon.
	Squiggle string
}

// A hostRun has, for each lane, what the model was sent first, and then after each of its turns.
type hostRun struct {
	Seen          map[string][]string
	Output, Error string
}

const (
	insideVariable = "SQUIGGLE_TEST_INSIDE_NAMESPACE"
	// modelAddress is always free, since each job has a network of its own.
	modelAddress = "127.0.0.1:8099"
)

// tryJob runs a job, whose failure is only recorded.
func (w *world) tryJob(job hostJob) (run hostRun) {
	w.t.Helper()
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
	w.must(json.Unmarshal(output, &run))
	return run
}

// runJob runs a job that must succeed.
func (w *world) runJob(job hostJob) hostRun {
	w.t.Helper()
	run := w.tryJob(job)
	if run.Error != "" {
		w.t.Fatalf("%s: %s\n%s", job.Argv[0], run.Error, run.Output)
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
	listener, err := net.Listen("tcp", modelAddress)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	m := &model{lanes: job.Lanes, seen: map[string][]string{}}
	go func() { _ = http.Serve(listener, m) }()
	var run hostRun
	if run.Output, err = job.execute(); err != nil {
		run.Error = err.Error()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	run.Seen = m.seen
	// In a user namespace the daemon has another user's socket, so it has to be stopped from here.
	stop := exec.Command(job.Squiggle, "daemon", "stop")
	stop.Dir, stop.Env = job.Dir, job.Env
	if stop.Run() != nil || json.NewEncoder(os.Stdout).Encode(run) != nil {
		return 1
	}
	return 0
}

func (job hostJob) execute() (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/usr/bin/env", job.Argv...) // which looks in the job's PATH
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return "", err
	}
	output := &awaiter{text: job.Await, found: make(chan struct{}, 1)}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = job.Dir, job.Env, output, output, 5*time.Second
	go func() {
		if _, _ = stdin.Write([]byte(job.Input)); job.Await != "" {
			<-output.found
		}
		stdin.Close()
	}()
	err = cmd.Run()
	return string(output.all), err
}

// An awaiter keeps what is written to it, and signals once that has a text.
type awaiter struct {
	text  string
	all   []byte
	found chan struct{}
}

func (w *awaiter) Write(data []byte) (int, error) {
	if w.all = append(w.all, data...); len(w.found) == 0 && bytes.Contains(w.all, []byte(w.text)) {
		w.found <- struct{}{}
	}
	return len(data), nil
}
