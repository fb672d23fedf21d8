package ipaddr

import (
	"cmp"
	"encoding/hex"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/filter/internal/input"
	"github.com/drover-run/drover/sdk"
)

// mustParse is parse for the filters to which anything else is an error.
func mustParse(v any) (network, error) {
	n, ok := parse(v, 0)
	if !ok {
		return n, sdk.Errorf("%q is not an IP address or network", v)
	}
	return n, nil
}

type ipsubnet struct {
	query, index string
}

func (f *ipsubnet) Declare(s *sdk.Spec) {
	s.Doc("Divides a network, or finds the network around an address.")
	s.String(&f.query, "query", "The prefix length of the parts, or a larger network in which to give the input's place.")
	s.String(&f.index, "index", "Which part to return. Without it, a network gives the number of its parts.")
}

func (f *ipsubnet) Apply(v any) (any, error) {
	n, ok := parse(v, 0)
	bits, err := strconv.Atoi(f.query)
	index, indexed := new(big.Int).SetString(f.index, 10)
	switch {
	case !ok || err == nil && (bits < 0 || bits > n.width):
		return false, nil
	case f.index != "" && !indexed:
		return nil, sdk.Errorf("index must be an integer, not %q", f.index)
	case f.query == "":
		return n.subnet(), nil
	case err != nil:
		return place(n, f.query)
	case n.hostBits() == 0:
		return supernet(n, bits, index)
	case bits < n.bits:
		return nil, sdk.Errorf("%s is smaller than a /%d, so it cannot be divided into them", n.text, bits)
	case !indexed:
		return powerOfTwo(bits - n.bits).String(), nil
	}
	if ip, ok := n.nth(index, n.width-bits); ok {
		return n.withPrefix(bits).cidr(ip), nil
	}
	return false, nil
}

// supernet picks from the networks around an address, whose prefixes run from bits up.
func supernet(n network, bits int, index *big.Int) (any, error) {
	count := n.width - bits
	if index == nil {
		if index = new(big.Int); count == 0 {
			return nil, sdk.Errorf("a /%d is no larger than the address %s", bits, n.text)
		}
	}
	i := int(index.Int64())
	if !index.IsInt64() || i < -count || i >= count {
		return false, nil
	}
	return n.withPrefix(bits + (i+count)%count).subnet(), nil
}

// place says which of the parts of its size n is in a larger network, from 1.
func place(n network, larger string) (any, error) {
	outer, err := mustParse(larger)
	if err != nil {
		return nil, err
	}
	if !outer.contains(n) {
		return nil, sdk.Errorf("%s is not in %s", n.text, larger)
	}
	offset := new(big.Int).Sub(n.first(), outer.first())
	return add(offset.Rsh(offset, uint(n.hostBits())), 1).String(), nil
}

type ipmath struct{ amount int }

func (f *ipmath) Declare(s *sdk.Spec) {
	s.Doc("The address some way after another.")
	s.Int(&f.amount, "amount", "How far; negative goes back.").Required()
}

func (f *ipmath) Apply(v any) (any, error) {
	n, err := mustParse(v)
	if err != nil {
		return nil, err
	}
	ip := add(n.ip, f.amount)
	if ip.Sign() < 0 || ip.BitLen() > n.width {
		return nil, sdk.Errorf("there is no address %d from %s", f.amount, n.text)
	}
	return n.format(ip), nil
}

type nthhost struct{ index string }

func (f *nthhost) Declare(s *sdk.Spec) {
	s.Doc("One of a network's addresses, or false if it has too few.")
	s.String(&f.index, "query", "Which, from 0; negative counts from the end.").Required()
}

func (f *nthhost) Apply(v any) (any, error) {
	n, valid := parse(v, 0)
	if index, ok := new(big.Int).SetString(f.index, 10); ok && valid {
		if ip, ok := n.nth(index, 0); ok {
			return n.format(ip), nil
		}
	}
	return false, nil
}

type nextUsable struct{ offset int }

func (f *nextUsable) Declare(s *sdk.Spec) {
	s.Doc("A later usable address of the same network.")
	s.Int(&f.offset, "offset", "How much later.").Required()
}

func (f *nextUsable) Apply(v any) (any, error) {
	if n, ok := parse(v, 0); ok {
		return n.step(f.offset), nil
	}
	return false, nil
}

type previousUsable struct{ offset int }

func (f *previousUsable) Declare(s *sdk.Spec) {
	s.Doc("An earlier usable address of the same network.")
	s.Int(&f.offset, "offset", "How much earlier.").Required()
}

func (f *previousUsable) Apply(v any) (any, error) { return (&nextUsable{-f.offset}).Apply(v) }

type inNetwork struct{ inner string }

func (f *inNetwork) Declare(s *sdk.Spec) {
	s.Doc("Whether the input network holds another network or an address.")
	s.String(&f.inner, "test", "What it should hold.").Required()
}

func (f *inNetwork) Apply(v any) (any, error) {
	outer, ok := parse(v, 0)
	inner, both := parse(f.inner, 0)
	return ok && both && outer.contains(inner), nil
}

type inUsable struct{ inner string }

func (f *inUsable) Declare(s *sdk.Spec) {
	s.Doc("Whether the input network's usable addresses hold another network or an address.")
	s.String(&f.inner, "test", "What they should hold.").Required()
}

func (f *inUsable) Apply(v any) (any, error) {
	outer, ok := parse(v, 0)
	inner, both := parse(f.inner, 0)
	if !ok || !both || !outer.contains(inner) {
		return false, nil
	}
	first, last := outer.usable()
	return inner.first().Cmp(first) >= 0 && inner.last().Cmp(last) <= 0, nil
}

type reduceOnNetwork struct{ outer string }

func (f *reduceOnNetwork) Declare(s *sdk.Spec) {
	s.Doc("The items of a list that lie in a network.")
	s.String(&f.outer, "network", "The network.").Required()
}

func (f *reduceOnNetwork) Apply(v any) (any, error) {
	items, ok := v.([]any)
	if !ok {
		return nil, input.Mistyped(v, "a list")
	}
	outer, err := mustParse(f.outer)
	return slices.DeleteFunc(items, func(item any) bool {
		inner, ok := parse(item, 0)
		return !ok || !outer.contains(inner)
	}), err
}

type cidrMerge struct{ action string }

func (f *cidrMerge) Declare(s *sdk.Spec) {
	s.Doc("The fewest networks that hold exactly a list's addresses, or the one that spans them.")
	s.String(&f.action, "action", "Which of the two.").Default("merge").Choices("merge", "span")
}

func (f *cidrMerge) Apply(v any) (any, error) {
	items, ok := v.([]any)
	if !ok {
		return nil, input.Mistyped(v, "a list")
	}
	networks := make([]network, len(items))
	for i, item := range items {
		var err error
		if networks[i], err = mustParse(item); err != nil {
			return nil, err
		}
	}
	if f.action == "span" {
		return span(networks)
	}
	return merge(networks), nil
}

func span(networks []network) (any, error) {
	if len(networks) == 0 {
		return nil, nil
	}
	all := networks[0]
	if len(networks) == 1 {
		return all.String(), nil
	}
	for _, n := range networks {
		if n.width != all.width {
			return nil, sdk.Errorf("no network spans both IPv4 and IPv6")
		}
		for !all.contains(n) {
			all.bits--
		}
	}
	return all.subnet(), nil
}

func merge(networks []network) []any {
	slices.SortStableFunc(networks, func(a, b network) int {
		return cmp.Or(a.width-b.width, a.first().Cmp(b.first()), a.bits-b.bits)
	})
	var kept []network
	for _, n := range networks {
		for len(kept) > 0 {
			last := kept[len(kept)-1]
			if last.bits == n.bits && !last.contains(n) {
				last.bits-- // they may be the two halves of one network
			}
			if !last.contains(n) {
				break
			}
			kept, n = kept[:len(kept)-1], last
			n.ip = n.first()
		}
		kept = append(kept, n)
	}
	merged := make([]any, len(kept))
	for i, n := range kept {
		merged[i] = n.String()
	}
	return merged
}

type ip4Hex struct{ delimiter string }

func (f *ip4Hex) Declare(s *sdk.Spec) {
	s.Doc("An IPv4 address in hexadecimal.")
	s.String(&f.delimiter, "delimiter", "What to put between the bytes.")
}

func (f *ip4Hex) Apply(v any) (any, error) {
	n, ok := parse(v, 4)
	if !ok || !n.single {
		return nil, sdk.Errorf("%q is not an IPv4 address", v)
	}
	var digits []string
	for _, b := range n.bytes(n.ip) {
		digits = append(digits, hex.EncodeToString([]byte{b}))
	}
	return strings.Join(digits, f.delimiter), nil
}
