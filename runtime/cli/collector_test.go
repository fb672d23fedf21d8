package cli

import "testing"

func TestGarbagePercent(t *testing.T) {
	const mb = 1 << 20
	for name, tc := range map[string]struct {
		hosts, want    int
		alive, scanned uint64
	}{
		"before the first collection": {0, 400, 0, 0},
		"a small run":                 {5, 395, 8 * mb, 4 * mb},
		"a fleet":                     {1000, 75, 100 * mb, 90 * mb},
		"many results":                {5, 75, 800 * mb, 800 * mb},
		"a large file":                {1, 25, 128 * mb, 2 * mb},
	} {
		if got := garbagePercent(tc.hosts, tc.alive, tc.scanned); got != tc.want {
			t.Errorf("%s: got %d, want %d", name, got, tc.want)
		}
	}
}
