package wire

import "testing"

func TestNewer(t *testing.T) {
	ordered := []Build{{"0.1.0", 5}, {"0.1.0", 9}, {"0.2.0", 1}, {"0.10.0", 1}, {"1.0.0", 0}}
	for i, a := range ordered {
		for j, b := range ordered {
			if a.Newer(b) != (i > j) {
				t.Errorf("%v.Newer(%v) is %v", a, b, a.Newer(b))
			}
		}
	}
}
