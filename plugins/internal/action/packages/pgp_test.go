package packages

import (
	"strings"
	"testing"
)

// The headers are in the current format, in the old one, and malformed.
func TestCutPacket(t *testing.T) {
	for header, want := range map[string]int{
		"\xc6\x64": 100, "\xc6\xc5\xfb": 1723, "\xc6\xff\x00\x01\x86\xa0": 100000, "\x98\x64": 100, "\x99\x06\xbb": 1723,
		"\xc6\xef": -1, "\x9b\x01": -1, "\xc6\xff\xff\xff\xff\xff": -1, "text": -1,
	} {
		tag, body, _, err := cutPacket(header + strings.Repeat("x", 100000))
		if (err != nil) != (want < 0) || err == nil && (tag != 6 || len(body) != want) {
			t.Errorf("%q: got tag %d, %d bytes, %v", header, tag, len(body), err)
		}
	}
}
