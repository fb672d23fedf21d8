package hostfuncs

import (
	"bytes"
	"strings"
	"testing"
)

func TestPiecesGiveBackAllThatWasAdded(t *testing.T) {
	var p pieces
	var want strings.Builder
	for i, size := range []int{0, 5, pieceSize - 5, 1, 3 * pieceSize, 7, pieceSize, 0, 9} {
		chunk := bytes.Repeat([]byte{byte('a' + i)}, size)
		p.add(chunk)
		if want.Write(chunk); i%2 == 0 && (p.String() != want.String() || len(p.String()) != want.Len()) {
			t.Fatalf("after chunk %d there are %d bytes, want %d", i, len(p.String()), want.Len())
		}
	}
}
