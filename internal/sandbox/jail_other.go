//go:build !linux && !darwin

package sandbox

import (
	"fmt"
	"runtime"
)

func findJail() (jail, error) { return nil, fmt.Errorf("squiggle has none for %s", runtime.GOOS) }
