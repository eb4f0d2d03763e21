//go:build !darwin

package workspace

// Main has work to do only on macOS.
func Main() {}
