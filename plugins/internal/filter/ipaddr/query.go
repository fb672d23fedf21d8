package ipaddr

import (
	"encoding/hex"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// The ranges that IANA lists as not reachable from everywhere, and its exceptions.
const (
	privateRanges = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 " +
		"192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 " +
		"::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10"
	publicExceptions = "192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28"
	multicastRanges  = "224.0.0.0/4 ff00::/8"
)

func when(condition bool, answer any) any {
	if condition {
		return answer
	}
	return nil
}

func orFalse(condition bool, answer any) any {
	if condition {
		return answer
	}
	return false
}

// answer is what the ipaddr filter says of n. Whether "no" is none or false
// follows ansible.utils, query by query.
func (n network) answer(query string) (any, error) {
	for _, kind := range []func(string) (any, bool){n.part, n.class, n.conversion} {
		if answer, known := kind(query); known {
			return answer, nil
		}
	}
	switch query {
	case "first_usable", "last_usable", "range_usable", "next_usable", "previous_usable", "peer":
		return n.neighbour(query)
	}
	if index, ok := new(big.Int).SetString(query, 10); ok {
		if n.hostBits() == 0 {
			return n.plain(), nil
		}
		if ip, ok := n.nth(index, 0); ok {
			return n.cidr(ip), nil
		}
		return false, nil
	}
	if outer, ok := parse(query, 0); ok {
		return when(outer.contains(n), n.text), nil
	}
	return nil, sdk.Errorf("%q is not a query", query).Fix("give a word such as address, network or prefix, an index, or a network")
}

// plain writes n with a prefix only if it came with one.
func (n network) plain() string {
	if n.single {
		return n.format(n.ip)
	}
	return n.String()
}

// part answers the queries for a part or a measure of n.
func (n network) part(query string) (answer any, known bool) {
	isHost := n.hostBits() < 2 || !n.atFirst()
	switch query {
	case "":
		return n.plain(), true
	case "bool":
		return true, true
	case "version":
		return n.version(), true
	case "type":
		if n.hostBits() > 0 && n.atFirst() {
			return "network", true
		}
		return "address", true
	case "address", "ip":
		return when(isHost || n.width == 128, n.format(n.ip)), true
	case "cidr":
		return n.String(), true
	case "host":
		return when(isHost, n.String()), true
	case "address/prefix", "host/prefix", "gateway", "gw", "hostnet", "router":
		return orFalse(n.hostBits() < 2 || isHost && !equal(n.ip, n.last()), n.String()), true
	case "ip/prefix":
		return when(isHost && n.hostBits() > 0, n.String()), true
	case "ip_netmask":
		return when(isHost && n.hostBits() > 0, n.format(n.ip)+" "+n.format(n.netmask())), true
	case "net":
		return when(n.hostBits() > 0 && n.atFirst(), n.subnet()), true
	case "network", "network_id":
		return n.format(n.first()), true
	case "subnet", "network/prefix":
		return n.subnet(), true
	case "network_netmask":
		return n.format(n.first()) + " " + n.format(n.netmask()), true
	case "network_wildcard":
		return n.format(n.first()) + " " + n.format(n.hostmask()), true
	case "broadcast":
		return when(n.hostBits() > 1, n.format(n.last())), true
	case "netmask":
		return n.format(n.netmask()), true
	case "hostmask", "wildcard":
		return n.format(n.hostmask()), true
	case "prefix":
		return n.bits, true
	case "size":
		return integer(n.size()), true
	case "size_usable":
		if n.hostBits() < 2 {
			return 2 * n.hostBits(), true
		}
		return integer(add(n.size(), -2)), true
	}
	return nil, false
}

func (n network) private() bool {
	return n.host().within(privateRanges) && !n.host().within(publicExceptions)
}

// class answers the queries that keep n if it is of some kind.
func (n network) class(query string) (answer any, known bool) {
	var is bool
	switch query {
	case "private":
		is = n.private()
	case "public":
		is = !n.private() && !n.host().within(multicastRanges) && maskBits(n.ip, n.width) < 0
	case "link-local":
		is = n.host().within("169.254.0.0/16 fe80::/10")
	case "lo", "loopback":
		is = n.host().within("127.0.0.0/8 ::1")
	case "multicast":
		is = n.within(multicastRanges)
	case "unicast":
		is = !n.within(multicastRanges)
	default:
		return nil, false
	}
	return when(is, n.text), true
}

// conversion answers the queries for n in another form.
func (n network) conversion(query string) (answer any, known bool) {
	switch query {
	case "int":
		if n.single {
			return integer(n.ip), true
		}
		return n.ip.String() + "/" + strconv.Itoa(n.bits), true
	case "wrap":
		if n.width == 32 {
			return n.text, true
		}
		address := n.format(n.ip)
		return "[" + address + "]" + strings.TrimPrefix(n.plain(), address), true
	case "revdns":
		return n.reverseName(), true
	case "ipv4", "v4":
		if n.width == 32 {
			return n.text, true
		}
		if !n.within("::/96 ::ffff:0:0/96") {
			return false, true
		}
		return network{ip: new(big.Int).SetBytes(n.bytes(n.ip)[12:]), bits: n.bits - 96, width: 32}.String(), true
	case "ipv6", "v6":
		if n.width == 128 {
			return n.text, true
		}
		return "::ffff:" + n.format(n.ip) + "/" + strconv.Itoa(n.bits+96), true
	case "6to4":
		isHost := n.hostBits() == 0 || !n.atFirst()
		if n.width == 128 {
			return orFalse(isHost && n.host().within("2002::/16"), n.text), true
		}
		digits := hex.EncodeToString(n.bytes(n.ip))
		return orFalse(isHost, "2002:"+digits[:4]+":"+digits[4:]+"::1/48"), true
	}
	return nil, false
}

func (n network) reverseName() string {
	labels, zone := strings.Split(n.format(n.ip), "."), ".in-addr.arpa."
	if n.width == 128 {
		labels, zone = strings.Split(hex.EncodeToString(n.bytes(n.ip)), ""), ".ip6.arpa."
	}
	slices.Reverse(labels)
	return strings.Join(labels, ".") + zone
}

// neighbour answers the queries for other addresses in n.
func (n network) neighbour(query string) (any, error) {
	if n.single {
		return nil, sdk.Errorf("%s needs a network, but %s has no prefix", query, n.text)
	}
	first, last := n.usable()
	switch query {
	case "first_usable":
		return when(n.hostBits() > 0, n.format(first)), nil
	case "last_usable":
		return when(n.hostBits() > 0, n.format(last)), nil
	case "range_usable":
		return when(n.hostBits() > 0, n.format(first)+"-"+n.format(last)), nil
	case "next_usable":
		return n.step(1), nil
	case "previous_usable":
		return n.step(-1), nil
	}
	switch pair := n.hostBits() == 1 || n.hostBits() == 2; {
	case pair && equal(n.ip, first):
		return n.format(last), nil
	case pair && equal(n.ip, last):
		return n.format(first), nil
	}
	return nil, sdk.Errorf("%s is not one end of a point-to-point network, so it has no peer", n.text)
}
