//go:build unix

package sandbox

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"squiggle/internal/fspath"

	"github.com/rogpeppe/go-internal/cache"
)

// runGoCache serves the go command and exits, if args ask for that.
func runGoCache(args []string) {
	if len(args) != 1 || filepath.Base(args[0]) != goCacheName {
		return
	}
	if err := serveGoCache(os.Stdin, os.Stdout, cache.DefaultDir(), os.Getenv(usersGoCache)); err != nil {
		fmt.Fprintln(os.Stderr, "squiggle: the Go build cache failed:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// The messages of cmd/go/internal/cacheprog. A request with a BodySize is followed by its body, as a JSON string.
type (
	cacheRequest struct {
		ID       int64
		Command  string
		ActionID []byte
		BodySize int64
	}
	cacheResponse struct {
		ID            int64
		Err           string     `json:",omitempty"`
		KnownCommands []string   `json:",omitempty"`
		Miss          bool       `json:",omitempty"`
		OutputID      []byte     `json:",omitempty"`
		Size          int64      `json:",omitempty"`
		Time          *time.Time `json:",omitempty"`
		DiskPath      string     `json:",omitempty"`
	}
)

func serveGoCache(in io.Reader, out io.Writer, ownDir, usersDir string) error {
	if err := ensure(ownDir); err != nil {
		return err
	}
	own, err := cache.Open(ownDir)
	if err != nil {
		return err
	}
	caches := []*cache.Cache{own}
	if users, err := cache.Open(usersDir); err == nil {
		caches = append(caches, users)
	}
	requests, responses := json.NewDecoder(bufio.NewReaderSize(in, 1<<16)), json.NewEncoder(out)
	response := cacheResponse{KnownCommands: []string{"get", "put", "close"}}
	for {
		if err := responses.Encode(response); err != nil {
			return err
		}
		var request cacheRequest
		var body []byte
		err := requests.Decode(&request)
		if err == nil && request.BodySize > 0 {
			err = requests.Decode(&body)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var action cache.ActionID
		copy(action[:], request.ActionID)
		switch response = (cacheResponse{}); request.Command {
		case "get":
			response = lookUp(caches, action)
		case "put":
			if output, _, err := own.Put(action, bytes.NewReader(body)); err != nil {
				response.Err = err.Error()
			} else {
				response.DiskPath = own.OutputFile(output)
			}
		case "close":
			_ = own.Trim() // the next run tries again
		}
		response.ID = request.ID
	}
}

func lookUp(caches []*cache.Cache, action cache.ActionID) cacheResponse {
	for _, c := range caches {
		if file, entry, err := c.GetFile(action); err == nil && fspath.IsFile(file) {
			return cacheResponse{OutputID: entry.OutputID[:], Size: entry.Size, Time: &entry.Time, DiskPath: file}
		}
	}
	return cacheResponse{Miss: true}
}
