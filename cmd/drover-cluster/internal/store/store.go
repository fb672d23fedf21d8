// Package store keeps a launch's logs and plans in Temporal, sealed, and apart from the
// launch's own history. Write a stream with [Create], and read it from a [Shelf].
//
// A stream is a row of compressed, encrypted pages. They are sent as signals to workflows
// that do nothing but hold them, the volumes. Anyone can signal a workflow, so the writer
// signs each signal with a key made for that stream. The public half is the stream's
// reference. A worker puts it into the launch's history, and a reader trusts only what
// that key has signed. Once the writer is gone, the reference fixes the content as a
// digest would.
package store

import (
	"crypto/ed25519"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

const (
	// maxPage keeps a signal below the 256 KB at which Temporal warns.
	maxPage = 192 << 10
	// maxChunk is the most that a page holds before it is compressed.
	maxChunk = 1 << 20
	// A volume stays below the 10 MB and 10,240 events at which Temporal warns. A page
	// costs up to four events.
	volumeBytes = 8 << 20
	volumePages = 1000
)

// Log is the name of every log. Their references tell them apart.
const Log = "log"

// Plan returns the name of a slice's plan.
func Plan(slice int) string { return fmt.Sprint("plan", slice) }

// A stream is where one is stored.
type stream struct {
	launch launch.Run
	name   string
	public ed25519.PublicKey
}

// volume returns the workflow ID of the nth, from 0.
func (s stream) volume(n int) string {
	return fmt.Sprintf("%s.%s.%x.%d", s.launch.ID, s.name, s.public[:8], n)
}

// The kinds of signal.
const (
	keysKind = 'k' // comes first in each volume, and has the [keys] as JSON
	pageKind = 'p'
	turnKind = 't' // the last page of its volume
	lastKind = 'e' // the last page of the stream
)

// A signal is stored as its signature, kind, number and body.
type signal struct {
	kind   byte
	number uint32 // of a page in its stream, from 0
	body   []byte
}

// context is signed with each signal, so that it is good in no other place.
func (s stream) context(volume int) []byte {
	return fmt.Appendf(nil, "%s %s %s\n", VolumeType, s.launch.RunID, s.volume(volume))
}

func (s stream) sign(private ed25519.PrivateKey, volume int, m signal) []byte {
	text := append(binary.BigEndian.AppendUint32([]byte{m.kind}, m.number), m.body...)
	return append(ed25519.Sign(private, append(s.context(volume), text...)), text...)
}

func (s stream) verify(volume int, data []byte) (_ signal, ok bool) {
	if len(data) < ed25519.SignatureSize+5 {
		return signal{}, false
	}
	signature, text := data[:ed25519.SignatureSize], data[ed25519.SignatureSize:]
	return signal{text[0], binary.BigEndian.Uint32(text[1:]), text[5:]}, ed25519.Verify(s.public, append(s.context(volume), text...), signature)
}

// These fail only for options that are not valid.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithWindowSize(maxChunk), zstd.WithEncoderConcurrency(2))
		return e
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*maxChunk))
		return d
	})
)
