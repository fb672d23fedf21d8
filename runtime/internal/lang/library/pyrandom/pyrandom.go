// Package pyrandom gives the numbers that Python's random.Random(seed) gives.
// Playbooks derive cron minutes and salts from seeds, so those must not move.
package pyrandom

import (
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/drover-run/drover/internal/value"
)

const (
	words = 624
	shift = 397
)

// A Source is the Mersenne Twister MT19937.
type Source struct {
	state [words]uint32
	next  int
}

// New returns the Source for a seed, which is a string or a number.
func New(seed any) (*Source, error) {
	if text, ok := seed.(string); ok {
		digest := sha512.Sum512([]byte(text))
		return seeded(append([]byte(text), digest[:]...)), nil
	}
	if n, ok := value.Exact(seed); ok {
		return seeded(append([]byte{0}, n.Bytes()...)), nil
	}
	if f, ok := seed.(float64); ok && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return seeded(binary.BigEndian.AppendUint64(nil, uint64(hashFloat(f)))), nil
	}
	return nil, fmt.Errorf("seed must be a string or a finite number, not %s", value.TypeName(seed))
}

// hashFloat is Python's hash of a float: its value modulo the prime 2⁶¹-1.
func hashFloat(f float64) int64 {
	const width, prime = 61, 1<<61 - 1
	fraction, exponent := math.Frexp(math.Abs(f))
	mantissa, turn := uint64(fraction*(1<<53)), ((exponent-53)%width+width)%width
	hash := int64(mantissa<<turn&prime | mantissa>>(width-turn))
	if f >= 0 {
		return hash
	}
	return min(-hash, -2)
}

// seeded starts a Source from a big-endian integer.
func seeded(number []byte) *Source {
	for len(number) > 1 && number[0] == 0 {
		number = number[1:]
	}
	key := make([]uint32, (len(number)+3)/4)
	for i, b := range slices.Backward(number) {
		place := len(number) - 1 - i
		key[place/4] |= uint32(b) << (place % 4 * 8)
	}
	s := &Source{}
	s.state[0] = 19650218
	for i := 1; i < words; i++ {
		s.state[i] = 1812433253*s.spread(i) + uint32(i)
	}
	i := 1
	stir := func(factor, offset uint32) {
		s.state[i] = (s.state[i] ^ s.spread(i)*factor) + offset
		if i++; i == words {
			s.state[0], i = s.state[words-1], 1
		}
	}
	for k := range max(words, len(key)) {
		stir(1664525, key[k%len(key)]+uint32(k%len(key)))
	}
	for range words - 1 {
		stir(1566083941, -uint32(i))
	}
	s.state[0] = 1 << 31
	return s
}

func (s *Source) spread(i int) uint32 { return s.state[i-1] ^ s.state[i-1]>>30 }

// Uint32 returns the next 32 bits.
func (s *Source) Uint32() uint32 {
	i := s.next
	s.next = (i + 1) % words
	y := s.state[i]&(1<<31) | s.state[s.next]&(1<<31-1)
	y = s.state[(i+shift)%words] ^ y>>1 ^ y&1*0x9908b0df
	s.state[i] = y
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Uint64N returns a number from 0 to n-1, as randrange, choice and shuffle draw it.
func (s *Source) Uint64N(n uint64) uint64 {
	for size := bits.Len64(n); ; {
		drawn := uint64(s.Uint32() >> max(32-size, 0))
		if size > 32 {
			drawn |= uint64(s.Uint32()>>(64-size)) << 32
		}
		if drawn < n {
			return drawn
		}
	}
}

// Below is Uint64N for an n of any size, and any source of bits.
func Below(word func() uint32, n *big.Int) *big.Int {
	for {
		drawn := new(big.Int)
		for place := 0; place < n.BitLen(); place += 32 {
			part := big.NewInt(int64(word() >> max(place+32-n.BitLen(), 0)))
			drawn.Or(drawn, part.Lsh(part, uint(place)))
		}
		if drawn.Cmp(n) < 0 {
			return drawn
		}
	}
}
