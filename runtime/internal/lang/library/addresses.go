package library

import (
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// The tests of ansible.utils. Its filters are plugins, which tests cannot be.
var addressTests = []definition{
	{"ansible.utils.ip", `ip`, isNetwork(netip.Addr.IsValid)},
	{"ansible.utils.ipv4", `ip`, isNetwork(netip.Addr.Is4)},
	{"ansible.utils.ipv6", `ip`, isNetwork(netip.Addr.Is6)},
	{"ansible.utils.ip_address", `ip`, isAddress(netip.Addr.IsValid)},
	{"ansible.utils.ipv4_address", `ip`, isAddress(netip.Addr.Is4)},
	{"ansible.utils.ipv6_address", `ip`, isAddress(netip.Addr.Is6)},
	{"ansible.utils.in_network", `ip, network`, func(c *call) any {
		inner, outer := parseNetwork(c.str(0)), parseNetwork(c.str(1))
		return outer.Overlaps(inner) && outer.Bits() <= inner.Bits()
	}},
}

func isAddress(version func(netip.Addr) bool) func(*call) any {
	return func(c *call) any {
		address, err := netip.ParseAddr(c.str(0))
		return err == nil && version(address)
	}
}

func isNetwork(version func(netip.Addr) bool) func(*call) any {
	return func(c *call) any { return version(parseNetwork(c.str(0)).Addr()) }
}

// parseNetwork reads an address, or a network with no bits set after its prefix.
// For anything else it returns the zero Prefix.
func parseNetwork(text string) netip.Prefix {
	before, after, hasPrefix := strings.Cut(text, "/")
	address, _ := netip.ParseAddr(before)
	bits := address.BitLen()
	if length, err := strconv.ParseUint(after, 10, 8); err == nil {
		bits = int(length)
	} else if mask, _ := netip.ParseAddr(after); mask.Is4() && address.Is4() {
		bits = maskLength(mask.AsSlice())
	} else if hasPrefix {
		return netip.Prefix{}
	}
	if network := netip.PrefixFrom(address, bits); network.IsValid() && network == network.Masked() {
		return network
	}
	return netip.Prefix{}
}

// maskLength reads a netmask or a hostmask, or returns -1.
func maskLength(mask net.IPMask) int {
	for _, m := range []net.IPMask{mask, mapped(mask, func(b byte) byte { return ^b })} {
		if ones, width := m.Size(); width > 0 {
			return ones
		}
	}
	return -1
}
