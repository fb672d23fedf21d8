package ipaddr

import (
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// A network is an address with the length of its prefix. The address need not
// be the network's first. Its numbers are never changed in place.
type network struct {
	ip     *big.Int
	bits   int  // in the prefix
	width  int  // 32 or 128
	single bool // written without a prefix
	text   string
}

func add(a *big.Int, n int) *big.Int { return new(big.Int).Add(a, big.NewInt(int64(n))) }
func equal(a, b *big.Int) bool       { return a.Cmp(b) == 0 }
func powerOfTwo(n int) *big.Int      { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// parse reads an address or a network, in the usual form or as a number. A bare
// number is an IPv4 address if it fits, unless version is 6.
func parse(v any, version int) (network, bool) {
	text, _ := v.(string)
	if n, ok := v.(int); ok && n > 0 {
		text = strconv.Itoa(n)
	}
	address, prefix, hasPrefix := strings.Cut(text, "/")
	n := network{text: text, single: !hasPrefix}
	if isDigits(address) && len(address) < 40 {
		n.ip, _ = new(big.Int).SetString(address, 10)
		n.text, n.width = "", 32
		if bits, _ := strconv.Atoi(prefix); n.ip.BitLen() > 32 || bits > 32 || version == 6 && !hasPrefix {
			n.width = 128
		}
	} else if n.ip, n.width = parseAddress(address); n.ip == nil {
		return n, false
	}
	if n.bits = n.width; hasPrefix {
		n.bits = parsePrefix(prefix, n.width)
	}
	if n.bits < 0 || n.ip.BitLen() > n.width || version != 0 && version != n.version() {
		return n, false
	}
	if n.text == "" {
		n.text = n.String()
	}
	return n, true
}

func parseAddress(text string) (ip *big.Int, width int) {
	address, err := netip.ParseAddr(text)
	if err != nil || address.Zone() != "" {
		return nil, 0
	}
	return new(big.Int).SetBytes(address.AsSlice()), address.BitLen()
}

// parsePrefix reads a length, a netmask or a hostmask, or returns -1.
func parsePrefix(text string, width int) int {
	if bits, err := strconv.Atoi(text); err == nil && bits <= width {
		return bits
	}
	mask, maskWidth := parseAddress(text)
	if maskWidth != width {
		return -1
	}
	return maskBits(mask, width)
}

// maskBits returns the prefix length of a netmask or a hostmask, or -1.
func maskBits(mask *big.Int, width int) int {
	for _, size := range []*big.Int{new(big.Int).Sub(powerOfTwo(width), mask), add(mask, 1)} {
		if hostBits := size.BitLen() - 1; equal(size, powerOfTwo(hostBits)) {
			return width - hostBits
		}
	}
	return -1
}

func (n network) version() int {
	if n.width == 32 {
		return 4
	}
	return 6
}

func (n network) hostBits() int      { return n.width - n.bits }
func (n network) size() *big.Int     { return powerOfTwo(n.hostBits()) }
func (n network) hostmask() *big.Int { return add(n.size(), -1) }
func (n network) netmask() *big.Int  { return new(big.Int).Sub(powerOfTwo(n.width), n.size()) }
func (n network) first() *big.Int    { return new(big.Int).AndNot(n.ip, n.hostmask()) }
func (n network) last() *big.Int     { return new(big.Int).Or(n.ip, n.hostmask()) }
func (n network) atFirst() bool      { return equal(n.ip, n.first()) }

// usable returns the first and the last address that a host may have.
func (n network) usable() (first, last *big.Int) {
	if n.hostBits() < 2 {
		return n.first(), n.last()
	}
	return add(n.first(), 1), add(n.last(), -1)
}

// step returns the usable address that is count after n's, or nil.
func (n network) step(count int) any {
	first, last := n.usable()
	if ip := add(n.ip, count); n.hostBits() > 0 && ip.Cmp(first) >= 0 && ip.Cmp(last) <= 0 {
		return n.format(ip)
	}
	return nil
}

// nth returns the start of one of n's parts of 2^partBits addresses. A negative
// index counts from the end.
func (n network) nth(index *big.Int, partBits int) (ip *big.Int, ok bool) {
	offset := new(big.Int).Lsh(index, uint(partBits))
	if offset.Sign() < 0 {
		offset.Add(offset, n.size())
	}
	return new(big.Int).Add(n.first(), offset), offset.Sign() >= 0 && offset.Cmp(n.size()) < 0
}

// withPrefix returns the network of another size around n's address.
func (n network) withPrefix(bits int) network {
	n.bits = bits
	return n
}

func (n network) contains(other network) bool {
	return n.width == other.width && n.bits <= other.bits && equal(other.withPrefix(n.bits).first(), n.first())
}

// within reports whether n lies in one of the ranges, which spaces separate.
func (n network) within(ranges string) bool {
	return slices.ContainsFunc(strings.Fields(ranges), func(text string) bool {
		outer, _ := parse(text, 0)
		return outer.contains(n)
	})
}

// host returns n's address alone.
func (n network) host() network { return n.withPrefix(n.width) }

func (n network) bytes(ip *big.Int) []byte { return ip.FillBytes(make([]byte, n.width/8)) }

// format writes an address of n's version, as inet_ntop does.
func (n network) format(ip *big.Int) string {
	raw := n.bytes(ip)
	if n.width == 128 && 16 < ip.BitLen() && ip.BitLen() <= 32 {
		return "::" + netip.AddrFrom4([4]byte(raw[12:])).String()
	}
	address, _ := netip.AddrFromSlice(raw)
	return address.String()
}

func (n network) cidr(ip *big.Int) string { return n.format(ip) + "/" + strconv.Itoa(n.bits) }
func (n network) subnet() string          { return n.cidr(n.first()) }
func (n network) String() string          { return n.cidr(n.ip) }

// integer returns n as a value. One beyond 64 bits becomes its decimal digits.
func integer(n *big.Int) any {
	if n.IsInt64() {
		return int(n.Int64())
	}
	return n.String()
}
