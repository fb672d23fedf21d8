package wait

import (
	"net/netip"
	"testing"
)

func TestDrainCountsOnlyActiveConnectionsToThePort(t *testing.T) {
	const table = `  sl  local_address rem_address   st
   0: 00000000:0050 00000000:0000 0A
   1: 0100007F:0050 0200007F:9C40 01
   2: 0100007F:0050 0300007F:9C41 01
   3: 0100007F:0051 0200007F:9C42 01
   4: 0000000000000000FFFF00000100007F:0050 0000000000000000FFFF00000200007F:9C43 01
`
	for local, want := range map[string]int{"127.0.0.1": 2, "0.0.0.0": 2, "127.0.0.9": 0} {
		d := drain{port: 80, states: []int{1}, local: []netip.Addr{netip.MustParseAddr(local)}, excluded: []netip.Addr{netip.MustParseAddr("127.0.0.3")}}
		if got := d.count(table); got != want {
			t.Errorf("on %s: got %d, want %d", local, got, want)
		}
	}
}
