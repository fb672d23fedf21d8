package transport_test

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

func testBulkCopies(x *target) {
	names := []string{"a", "-b", "c d", "e", "f"}
	then := time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	x.sh("mkdir from to")
	for _, name := range names {
		x.put("from/"+name, "from "+name, 0o644)
		x.do(&transport.Change{Path: x.path("from/" + name), Attrs: abi.Attrs{Modified: then}})
	}
	copyAll := func(anew bool, attrs abi.Attrs) {
		var ops []transport.Op
		for _, name := range names {
			ops = append(ops, &transport.Write{Write: abi.Write{Path: x.path("to/" + name), From: x.path("from/" + name), Anew: anew, Attrs: attrs}})
		}
		x.do(ops...)
	}

	x.put("to/a", "old", 0o604)
	copyAll(false, abi.Attrs{})
	x.wantFile("to/a", "from a", 0o604)
	x.wantFile("to/-b", "from -b", x.usualMode())

	// The second time is not the sources', so no cp can give it.
	for _, modified := range []time.Time{then, then.Add(time.Hour)} {
		attrs := x.mode(0o640)
		attrs.Modified = modified
		copyAll(true, attrs)
		for _, name := range names {
			x.wantFile("to/"+name, "from "+name, 0o640)
			stat := &transport.Stat{Path: x.path("to/" + name)}
			x.do(stat)
			equal(x.T, "the time of "+name, stat.Entry.Modified.Unix(), modified.Unix())
		}
	}
	equal(x.T, "the count of files", strings.TrimSpace(x.sh("ls -A to | wc -l")), "5")
}

func testBulkReads(x *target) {
	const count, limit = 20, 100
	content := func(i int) string { return strings.Repeat("\x00\n"+fmt.Sprint(i), i) }
	var writes []transport.Op
	for i := range count {
		writes = append(writes, &transport.Write{Write: abi.Write{Path: x.path(fmt.Sprint(i))}, Content: text(content(i))})
	}
	x.do(writes...)
	for _, change := range []struct{ script, failure string }{
		{"true", ""},
		{"head -c 101 /dev/zero >7", "100 bytes"},
		{"rm 7", "No such file"},
		{"mkdir 7", "Is a directory"},
	} {
		x.sh(change.script)
		ops, got := make([]transport.Op, count), make([]bytes.Buffer, count)
		for i := range ops {
			ops[i] = &transport.Read{Read: abi.Read{Path: x.path(fmt.Sprint(i)), Limit: limit}, To: &got[i]}
		}
		equal(x.T, "round trips", x.roundTrips(func() { x.do(ops...) }), 1)
		for i, op := range ops {
			if i == 7 && change.failure != "" {
				wantError(x.T, op.Result().Err, change.failure)
				continue
			}
			must(x.T, op.Result().Err)
			equal(x.T, fmt.Sprint("file ", i), got[i].String(), content(i))
		}
	}
}
