// Package e2e has only tests and benchmarks. They use the built programs, as hosts and people do.
package e2e
