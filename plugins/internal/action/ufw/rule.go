package ufw

import (
	"cmp"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/plugins/internal/tool"
)

const (
	tupleMark = "### tuple"
	letters   = "abcdefghijklmnopqrstuvwxyz"
	digits    = "0123456789"

	anywhere4, anywhere6 = "0.0.0.0/0", "::/0"
)

// A rule is one of ufw's, for one family of addresses, in the form in which ufw stores it.
type rule struct {
	match
	action, log, comment string
}

// A match is the traffic that a rule is for. ufw keeps one rule for each.
type match struct {
	route     bool
	direction string
	in, out   string // interfaces
	proto     string
	from, to  endpoint
}

type endpoint struct{ address, ports, app string }

// parseRule reads the comment by which ufw remembers a rule:
//
//	### tuple ### [route:]ACTION[_LOG] PROTO TO-PORTS TO FROM-PORTS FROM [TO-APP FROM-APP] WAY [comment=HEX]
//
// It accepts only what ufw would write itself, so that equal rules have equal fields.
func parseRule(tuple string, v6 bool) (r rule, ok bool) {
	tuple, encoded, _ := strings.Cut(tuple, " comment=")
	comment, err := hex.DecodeString(encoded)
	words := strings.Fields(strings.TrimPrefix(tuple, tupleMark+" ###"))
	if err != nil || !utf8.Valid(comment) || hex.EncodeToString(comment) != encoded || len(words) != 7 && len(words) != 9 {
		return r, false
	}
	r.comment, r.proto = string(comment), words[1]
	r.action, r.route = strings.CutPrefix(words[0], "route:")
	r.action, r.log, _ = strings.Cut(r.action, "_")
	r.to, r.from = endpoint{address: words[3], ports: words[2]}, endpoint{address: words[5], ports: words[4]}
	if len(words) == 9 {
		r.to.app, r.from.app = appName(words[6]), appName(words[7])
	}
	way, out, both := strings.Cut(words[len(words)-1], "!out_")
	var device string
	if r.direction, device, _ = strings.Cut(way, "_"); r.direction == "in" {
		r.in, r.out = device, out
	} else if r.out = device; both {
		return r, false
	}
	return r, r.valid(v6)
}

func appName(word string) string {
	if word == "-" {
		return ""
	}
	return strings.ReplaceAll(word, "%20", " ")
}

// valid reports whether ufw would accept r, and store it just so.
func (r rule) valid(v6 bool) bool {
	for _, e := range []endpoint{r.from, r.to} {
		address, is6 := normalAddress(e.address)
		switch several := strings.ContainsAny(e.ports, ",:"); {
		case address == "" || address != e.address || is6 != v6, e.ports == "" || normalPorts(e.ports) != e.ports:
			return false
		case r.proto != "tcp" && r.proto != "udp" && (several || e.ports != "any" && r.proto != "any"):
			return false
		}
	}
	return slices.Contains([]string{"allow", "deny", "limit", "reject"}, r.action) && slices.Contains([]string{"", "log", "log-all"}, r.log) &&
		slices.Contains([]string{"any", "tcp", "udp", "ah", "esp", "gre", "vrrp", "ipv6", "igmp"}, r.proto) && (!v6 || !onlyIPv4(r.proto)) &&
		(r.direction == "in" || r.direction == "out") && validInterface(r.in) && validInterface(r.out)
}

func onlyIPv4(proto string) bool { return proto == "ipv6" || proto == "igmp" }

func validInterface(name string) bool {
	return len(name) <= 15 && !strings.HasPrefix(name, ".") && strings.Trim(strings.ToLower(name), letters+digits+"_-.+") == ""
}

// normalAddress returns an address or a network as ufw stores it, or "" if that is in doubt.
func normalAddress(text string) (_ string, v6 bool) {
	host, _, isNetwork := strings.Cut(text, "/")
	address, err := netip.ParseAddr(host)
	// The C library and Go spell an IPv4 address inside an IPv6 one differently.
	if err != nil || address.Zone() != "" || address.Is6() && strings.Contains(host+address.String(), ".") {
		return "", false
	}
	if !isNetwork {
		return address.String(), address.Is6()
	}
	switch network, err := netip.ParsePrefix(text); {
	case err != nil:
		return "", false
	case network.IsSingleIP():
		return address.String(), address.Is6()
	case address.Is4():
		return network.Masked().String(), false
	default:
		return network.String(), true
	}
}

// normalPorts returns a list of ports and ranges as ufw stores it, or "" if it is not one.
func normalPorts(text string) string {
	if text == "any" {
		return text
	}
	bounds := func(span string) (low, high int) {
		first, last, _ := strings.Cut(span, ":")
		return portNumber(first), portNumber(last)
	}
	spans := strings.Split(text, ",")
	if len(spans)+strings.Count(text, ":") > 15 || slices.ContainsFunc(spans, func(span string) bool {
		low, high := bounds(span)
		return low == 0 || strings.Contains(span, ":") && high <= low
	}) {
		return ""
	}
	slices.SortFunc(spans, func(a, b string) int {
		lowA, highA := bounds(a)
		lowB, highB := bounds(b)
		return cmp.Or(lowA-lowB, highA-highB)
	})
	return strings.Join(spans, ",")
}

// portNumber returns 0 unless text is a port's number, plainly written.
func portNumber(text string) int {
	if n, _ := strconv.Atoi(text); 0 < n && n <= 65535 && strconv.Itoa(n) == text {
		return n
	}
	return 0
}

// rules returns those that ufw would make of the task, or nil if that is in doubt.
func (a *ufw) rules(ports []port, ipv6 bool) (rules []rule) {
	if a.route && a.direction != "" && a.iface == "" || a.iface != "" && a.direction == "" {
		return nil
	}
	r := rule{action: a.rule, comment: a.comment, match: match{route: a.route, direction: cmp.Or(a.direction, "in"), in: a.ifaceIn, out: a.ifaceOut}}
	switch {
	case a.direction == "in":
		r.in = a.iface
	case a.direction == "out":
		r.out = a.iface
	case a.ifaceIn == "" && a.ifaceOut != "":
		r.direction = "out"
	}
	if a.log {
		r.log = "log"
	}
	r.from.ports, r.to.app = normalPorts(cmp.Or(a.fromPort, "any")), a.app

	from, from6 := normalAddress(a.from)
	to, to6 := normalAddress(a.to)
	families := []bool{from6 || to6}
	switch {
	case from == "" && a.from != "any", to == "" && a.to != "any", families[0] && !ipv6:
		return nil
	case from == "" && to == "" && ipv6 && !onlyIPv4(a.proto):
		families = []bool{false, true}
	}
	for _, v6 := range families {
		anywhere := anywhere4
		if v6 {
			anywhere = anywhere6
		}
		r.from.address, r.to.address = cmp.Or(from, anywhere), cmp.Or(to, anywhere)
		for _, p := range ports {
			if r.to.ports, r.proto = normalPorts(p.numbers), p.proto; !r.valid(v6) {
				return nil
			}
			rules = append(rules, r)
		}
	}
	return rules
}

// settledIn reports whether adding r to rules, or removing it, certainly changes nothing.
func (r rule) settledIn(rules []rule, remove bool) bool {
	found := false
	for _, other := range rules {
		if other.match == r.match && other != r {
			return false
		}
		found = found || other == r
	}
	return found != remove
}

// way is the word for r's direction in the status.
func (r rule) way() string {
	if r.route {
		return "FWD"
	}
	return strings.ToUpper(r.direction)
}

// row is r's line in the status.
func (r rule) row() string {
	toDevice, fromDevice := r.in, r.out
	if r.route {
		toDevice, fromDevice = r.out, r.in
	}
	parts := []string{pad(r.cell(r.to, toDevice), 26), " ", pad(strings.ToUpper(r.action)+" "+r.way(), 12), pad(r.cell(r.from, fromDevice), 26)}
	return strings.Join(slices.Concat(parts, tool.Flag(r.log != "", " ("+r.log+")"), tool.Flag(r.comment != "", " # "+r.comment)), "") + "\n"
}

// cell describes one end of r.
func (r rule) cell(e endpoint, device string) (text string) {
	anywhere := e.address == anywhere4 || e.address == anywhere6
	proto, family := "", ""
	if r.proto != "any" {
		proto = "/" + r.proto
	}
	if e.address == anywhere6 {
		family = " (v6)"
	}
	sameAddress, noPorts := r.from.address == r.to.address, r.from.ports == "any" && r.to.ports == "any"
	switch {
	case e.ports != "any":
		if text = e.ports + proto; !anywhere {
			text = e.address + " " + text
		}
		if e.app != "" {
			text += " (" + e.app + family + ")"
		} else if sameAddress {
			text += family
		}
	case anywhere && noPorts && sameAddress:
		text = "Anywhere" + proto + family
	case anywhere:
		text = "Anywhere" + family
	case noPorts:
		text = e.address + proto
	default:
		text = e.address
	}
	if device != "" {
		text += " on " + device
	}
	return text
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-utf8.RuneCountInString(text)))
}
