package capacity

import "testing"

func TestTheScarcestResourceDecides(t *testing.T) {
	for name, tc := range map[string]struct {
		Machine
		hosts, towerMemory, towerCores int
	}{
		"cores":    {Machine{4 << 30, 2, 1 << 20}, 2000, 20, 8},
		"memory":   {Machine{378 << 20, 8, 1 << 20}, 1024, 1, 32},
		"files":    {Machine{16 << 30, 8, 1024}, 224, 143, 32},
		"too tiny": {Machine{64 << 20, 1, 64}, 1, 1, 4},
	} {
		memory, cores := tc.Tower()
		if tc.Hosts() != tc.hosts || memory != tc.towerMemory || cores != tc.towerCores {
			t.Errorf("%s: got %d, %d and %d; want %+v", name, tc.Hosts(), memory, cores, tc)
		}
	}
}
