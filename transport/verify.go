package transport

import (
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"
)

// A verifier sums up an upload as a utility on the target will.
type verifier interface {
	io.Writer
	printed() string
}

func newVerifier(crc bool) verifier {
	if crc {
		return &cksum{crc: ^uint32(0)}
	}
	return sha1sum{sha1.New()}
}

type sha1sum struct{ hash.Hash }

func (s sha1sum) printed() string { return fmt.Sprintf("%x", s.Sum(nil)) }

// cksum is POSIX's CRC. That is package crc32's with all bits in the other
// order, so mirroring each byte lets the processor's instructions do the work.
type cksum struct {
	crc      uint32
	size     int64
	mirrored [4096]byte
}

func (c *cksum) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, len(c.mirrored)) {
		n := copy(c.mirrored[:], chunk)
		for i := 0; i < n; i += 8 {
			binary.BigEndian.PutUint64(c.mirrored[i:], bits.Reverse64(binary.LittleEndian.Uint64(c.mirrored[i:])))
		}
		c.crc = crc32.Update(c.crc, crc32.IEEETable, c.mirrored[:n])
	}
	c.size += int64(len(p))
	return len(p), nil
}

func (c *cksum) printed() string {
	crc := c.crc
	for size := c.size; size > 0; size >>= 8 {
		crc = crc32.Update(crc, crc32.IEEETable, []byte{bits.Reverse8(byte(size))})
	}
	return fmt.Sprint(bits.Reverse32(crc), " ", c.size)
}
