package request

import (
	"testing"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk/abi"
)

func TestListedDigest(t *testing.T) {
	for list, want := range map[string]string{
		"ab\n":                       "ab",
		"\ufeffab\r\n":               "ab",
		"00  other\r\nab *./f\r\n":   "ab",
		"SHA256 (g) = 0\nMD5(f)= ab": "ab",
		"ab  dir/f\n":                "",
	} {
		if got := listedDigest(list, "f"); got != want {
			t.Errorf("%q: got %q, want %q", list, got, want)
		}
	}
}

func TestDeliveryPlan(t *testing.T) {
	node := func(kind abi.FileKind, mode int, sum string) files.Node {
		return files.Node{Entry: abi.Entry{Path: "/f", Kind: kind, Mode: mode, Checksum: sum}}
	}
	same, other, link := node(abi.File, 0o640, "new"), node(abi.File, 0o640, "old"), node(abi.Symlink, 0o777, "")
	device := node(abi.CharDevice, 0o666, "")
	for name, tc := range map[string]struct {
		self, file      files.Node
		mode            string
		ops             int
		writes, refused bool
	}{
		"leaves the same bytes":        {self: same, file: same},
		"sets only their mode":         {self: same, file: same, mode: "0600", ops: 1},
		"replaces other bytes":         {self: other, file: other, ops: 1, writes: true},
		"spares what a link points to": {self: link, file: same, mode: "0600"},
		"spares a device":              {self: device, file: device, refused: true},
	} {
		var c client
		c.Mode = tc.mode
		ops, write, err := c.plan(delivery{abi.Entry{Checksum: "new"}, tc.self, tc.file})
		if len(ops) != tc.ops || (write != nil) != tc.writes || (err != nil) != tc.refused {
			t.Errorf("%s: got %v, %v, %v", name, ops, write, err)
		}
	}
}

func TestPartsKeepBinaryContent(t *testing.T) {
	for content, want := range map[string]string{"a\nb\r\n": "a\r\nb\r\n", "\x00\n": "\x00\n", "\xff\n": "\xff\n"} {
		if got := crlf(content); got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}
