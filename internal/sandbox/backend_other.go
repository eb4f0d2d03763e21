//go:build !linux && !darwin

package sandbox

import (
	"fmt"
	"runtime"
)

func findBackend() (backend, error) { return nil, fmt.Errorf("squiggle has none for %s", runtime.GOOS) }
