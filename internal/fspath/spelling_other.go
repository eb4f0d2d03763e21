//go:build !darwin

package fspath

func knownToBeStored(string) bool { return false }
