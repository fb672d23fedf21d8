// Package ipaddr holds the filters of ansible.utils on IP addresses and
// networks. It is part of the extras module.
package ipaddr

import (
	"github.com/drover-run/drover/plugins/internal/filter/internal/input"
	"github.com/drover-run/drover/sdk"
)

// Plugins are this package's filters.
var Plugins = []sdk.Plugin{
	named[ipaddr]("ipaddr"),
	named[ipv4]("ipv4"),
	named[ipv6]("ipv6"),
	named[ipwrap]("ipwrap"),
	named[ipsubnet]("ipsubnet"),
	named[ipmath]("ipmath"),
	named[nthhost]("nthhost"),
	named[nextUsable]("next_nth_usable"),
	named[previousUsable]("previous_nth_usable"),
	named[inNetwork]("network_in_network"),
	named[inUsable]("network_in_usable"),
	named[reduceOnNetwork]("reduce_on_network"),
	named[cidrMerge]("cidr_merge"),
	named[ip4Hex]("ip4_hex"),
}

// named gives a filter its name in both collections that have held it.
func named[T any, P interface {
	*T
	sdk.Mapper
}](name string) sdk.Plugin {
	return sdk.Filter[T, P]("ansible.utils."+name, "ansible.netcommon."+name)
}

const queryDoc = "What to return: a word such as address or prefix, an index into the network, or a network to lie in."

type ipaddr struct {
	query   string
	version int
}

func (f *ipaddr) Declare(s *sdk.Spec) {
	s.Doc("An address or network, or the answer to a query about it; false if it is neither. A list keeps the items that have an answer.")
	s.String(&f.query, "query", queryDoc)
	s.Int(&f.version, "version", "Accept only this version of IP.").Choices(4, 6)
}

func (f *ipaddr) Apply(v any) (any, error) {
	switch v.(type) {
	case string, int, bool, []any:
		return f.ask(v)
	}
	return nil, input.Mistyped(v, "a string, an integer or a list")
}

func (f *ipaddr) ask(v any) (any, error) {
	items, isList := v.([]any)
	if !isList {
		if n, ok := parse(v, f.version); ok {
			return n.answer(f.query)
		}
		return false, nil
	}
	answers := []any{}
	for _, item := range items {
		answer, err := f.ask(item)
		if err != nil {
			return nil, err
		}
		if affirms(answer) {
			answers = append(answers, answer)
		}
	}
	return answers, nil
}

func affirms(answer any) bool {
	if items, ok := answer.([]any); ok {
		return len(items) > 0
	}
	return answer != nil && answer != false && answer != 0
}

type ipv4 struct{ ipaddr }

func (f *ipv4) Declare(s *sdk.Spec) {
	s.Doc("The ipaddr filter, for IPv4 only.")
	s.String(&f.query, "query", queryDoc)
	f.version = 4
}

type ipv6 struct{ ipaddr }

func (f *ipv6) Declare(s *sdk.Spec) {
	s.Doc("The ipaddr filter, for IPv6 only.")
	s.String(&f.query, "query", queryDoc)
	f.version = 6
}

type ipwrap struct{ ipaddr }

func (f *ipwrap) Declare(s *sdk.Spec) {
	s.Doc("IPv6 addresses in square brackets, and anything else as it is.")
	s.String(&f.query, "query", "Wrap only what has an answer to this query of ipaddr.")
}

func (f *ipwrap) Apply(v any) (any, error) {
	if _, ok := v.(string); ok {
		return f.wrap(v)
	}
	items, ok := v.([]any)
	if !ok {
		return nil, input.Mistyped(v, "a string or a list")
	}
	for i, item := range items {
		var err error
		if items[i], err = f.wrap(item); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (f *ipwrap) wrap(v any) (any, error) {
	if answer, err := f.ask(v); !affirms(answer) {
		return v, err
	}
	return (&ipaddr{query: "wrap"}).ask(v)
}
