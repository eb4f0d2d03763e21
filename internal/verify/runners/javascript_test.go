package runners

import "testing"

func TestARunThatBailsIsNotFinished(t *testing.T) {
	for output, want := range map[string]bool{
		" Test Files  1 failed (2)\n      Tests  1 failed (1)":                                  false,
		" Test Files  1 failed (1)\n      Tests  1 failed | 1 passed (3)":                       false,
		" Test Files  1 failed | 1 skipped (2)\n      Tests  1 failed | 1 todo | 1 skipped (3)": true,
		" Test Files  1 failed (1)\n      Tests  no tests":                                      true,
		"Test Suites: 1 failed, 1 of 12 total":                                                  false,
		"Test Suites: 1 failed, 1 skipped, 1 of 2 total":                                        true,
	} {
		if got := len(Read(output).Finished) > 0; got != want {
			t.Errorf("%q: finished is %v", output, got)
		}
	}
}
