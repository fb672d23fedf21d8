package setup

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

const netFolder = "/sys/class/net"

// The kernel is asked which way it would send to these, and nothing is sent. They are
// the ones that Ansible asks about, since a host may have a route for any other alone.
const (
	anywhere4 = "8.8.8.8"
	anywhere6 = "2404:6800:400a:800::1012"
)

var networkSubset = subset{
	name: "network", linux: true, needs: "platform distribution",
	aliases: "all_ipv4_addresses all_ipv6_addresses default_ipv4 default_ipv6 interfaces",
	files: "/sys/class/net/*/address /sys/class/net/*/mtu /sys/class/net/*/operstate /sys/class/net/*/type " +
		"/sys/class/net/*/flags /sys/class/net/*/speed /sys/class/net/*/bridge/bridge_id /sys/class/net/*/bridge/stp_state " +
		"/sys/class/net/*/bonding/slaves /sys/class/net/*/bonding/mode /sys/class/net/*/bonding/miimon " +
		"/sys/class/net/*/bonding/lacp_rate /sys/class/net/*/bonding/primary /sys/class/net/*/bonding/all_slaves_active " +
		"/sys/class/net/*/bonding_slave/perm_hwaddr",
	paths: "/sys/class/net/*/brif/*",
	order: netFolder + " /sys/class/net/*/brif",
	links: "/sys/class/net/*/device /sys/class/net/*/device/driver/module",
	// Busybox has no batches, and needs a process for each question.
	script: `section ip; if has ip; then
	set -- addr 'route get ` + anywhere4 + `' 'route get ` + anywhere6 + `'
	d_ip=$(printf '%s\n' "$@" 'route show table all type local' | ip -o -force -batch -)
	case $d_ip in *inet*) printf '%s\n' "$d_ip";; *)
		for d_p in "$@" 'route show table local' '-6 route show table local'; do ip -o $d_p; done
	esac
fi
` + ethtoolScript,
	find: network,
}

// An address is one line of "ip -o addr".
type address struct {
	device, label, ip, prefix, broadcast, scope string
	v6, secondary                               bool
}

func parseAddress(line string) (address, bool) {
	line = before(line, `\`)
	fields := strings.Fields(line)
	if len(fields) < 4 || fields[2] != "inet" && fields[2] != "inet6" {
		return address{}, false
	}
	a := address{device: before(fields[1], "@"), v6: fields[2] == "inet6", ip: before(fields[3], "/"),
		broadcast: wordAfter(line, "brd"), scope: wordAfter(line, "scope"), secondary: slices.Contains(fields, "secondary")}
	_, a.prefix, _ = strings.Cut(cmp.Or(wordAfter(line, "peer"), fields[3]), "/")
	if a.label = a.device; !a.v6 {
		_, own, _ := strings.Cut(fields[3], "/") // an address with a peer has none
		a.label, a.prefix = fields[len(fields)-1], cmp.Or(own, "32")
	}
	return a, true
}

func (a address) facts() abi.Dict {
	if a.v6 {
		return abi.DictOf("address", a.ip, "prefix", cmp.Or(a.prefix, "128"), "scope", a.scope)
	}
	ip, mask := 0, 1<<32-1<<(32-min(32, max(0, number(a.prefix))))
	for part := range strings.SplitSeq(a.ip, ".") {
		ip = ip<<8 | number(part)
	}
	dotted := func(n int) string { return sdk.Sprintf("%d.%d.%d.%d", n>>24, n>>16&255, n>>8&255, n&255) }
	return abi.DictOf("address", a.ip, "broadcast", a.broadcast, "netmask", dotted(mask), "network", dotted(ip&mask), "prefix", a.prefix)
}

// interfaces holds each interface's facts, in the order of first mention.
type interfaces struct {
	names []string
	facts map[string]*abi.Dict
}

func (all *interfaces) named(name string) *abi.Dict {
	if all.facts[name] == nil {
		all.names, all.facts[name] = append(all.names, name), &abi.Dict{}
	}
	return all.facts[name]
}

func (all *interfaces) assign(a address) {
	push := func(d *abi.Dict, key string) {
		list, _ := d.At(key).([]abi.Dict)
		d.Set(key, append(list, a.facts()))
	}
	switch labelled := all.named(a.label); {
	case a.v6:
		push(labelled, "ipv6")
	case labelled.At("ipv4") == nil && !a.secondary:
		labelled.Set("ipv4", a.facts())
	default:
		push(labelled, "ipv4_secondaries")
		if a.label != a.device {
			push(all.named(a.device), "ipv4_secondaries")
		}
	}
}

func network(m *machine, f *facts) {
	if m.output("ip") == "" {
		return
	}
	all := interfaces{facts: map[string]*abi.Dict{}}
	devices, assigned := slices.Clone(m.below[netFolder]), map[string][]address{}
	for _, line := range lines(m.output("ip")) {
		if a, ok := parseAddress(line); ok {
			if assigned[a.device] == nil && !m.paths[netFolder+"/"+a.device] { // /sys is missing, or another namespace's
				devices = append(devices, a.device)
			}
			assigned[a.device] = append(assigned[a.device], a)
		}
	}
	var addresses []address
	v4, v6 := []string{}, []string{}
	for _, name := range devices {
		if m.paths[netFolder+"/"+name] {
			*all.named(name) = append(m.link(name), m.abilities(name)...)
		}
		for _, a := range assigned[name] {
			all.assign(a)
			addresses = append(addresses, a)
			if a.v6 && a.ip != "::1" {
				v6 = append(v6, a.ip)
			} else if !a.v6 && !strings.HasPrefix(a.ip, "127.") {
				v4 = append(v4, a.ip)
			}
		}
	}
	for i, name := range all.names {
		all.names[i] = strings.ReplaceAll(name, ":", "_")
		f.add(strings.ReplaceAll(all.names[i], "-", "_"), *all.facts[name])
	}
	f.add("interfaces", all.names, "all_ipv4_addresses", v4, "all_ipv6_addresses", v6,
		"default_ipv4", all.defaultRoute(m.route(anywhere4), addresses),
		"default_ipv6", all.defaultRoute(m.route(anywhere6), addresses),
		"locally_reachable_ips", locallyReachable(m.output("ip")))
}

// link returns what the kernel says of an interface, apart from its addresses.
func (m *machine) link(name string) abi.Dict {
	folder := netFolder + "/" + name + "/"
	flags, _ := strconv.ParseInt(m.value(folder+"flags"), 0, 64)
	const promiscuous = 0x100
	kind := map[int]string{1: "ether", 32: "infiniband", 512: "ppp", 772: "loopback", 65534: "tunnel"}[m.number(folder+"type")]
	d := abi.DictOf("device", name, "mtu", m.number(folder+"mtu"), "active", m.value(folder+"operstate") != "down",
		"type", cmp.Or(kind, "unknown"), "promisc", flags&promiscuous != 0)
	optional := func(key, text string) {
		if text != "" && text != "00:00:00:00:00:00" {
			d.Set(key, text)
		}
	}
	optional("macaddress", m.value(folder+"address"))
	optional("module", base(m.links[folder+"device/driver/module"]))
	optional("pciid", base(m.links[folder+"device"]))
	optional("perm_macaddress", m.value(folder+"bonding_slave/perm_hwaddr"))
	if m.value(folder+"speed") != "" {
		d.Set("speed", m.number(folder+"speed"))
	}
	if m.paths[folder+"bridge"] {
		d.Set("type", "bridge")
		d.Set("interfaces", append([]string{}, m.below[folder+"brif"]...))
		d.Set("id", m.value(folder+"bridge/bridge_id"))
		d.Set("stp", m.number(folder+"bridge/stp_state") == 1)
	}
	if m.paths[folder+"bonding"] {
		d.Set("type", "bonding")
		d.Set("slaves", strings.Fields(m.files[folder+"bonding/slaves"]))
		for _, key := range []string{"mode", "miimon", "lacp_rate", "primary"} {
			optional(key, word(m.files[folder+"bonding/"+key], 0))
		}
		if d.At("primary") != nil {
			d.Set("all_slaves_active", m.number(folder+"bonding/all_slaves_active") == 1)
		}
	}
	return d
}

// route returns the kernel's answer for a destination, or "" if it is unreachable.
func (m *machine) route(destination string) string {
	return strings.ReplaceAll(between("\n"+m.output("ip"), "\n"+destination+" ", "\n"), `\`, " ")
}

// defaultRoute describes the way out, from the answer to "ip route get".
func (all *interfaces) defaultRoute(answer string, addresses []address) abi.Dict {
	route := abi.Dict{}
	device, source := wordAfter(answer, "dev"), wordAfter(answer, "src")
	if device == "" {
		return route
	}
	if gateway := wordAfter(answer, "via"); gateway == "inet6" {
		route.Set("gateway", wordAfter(answer, gateway))
	} else if gateway != "" {
		route.Set("gateway", gateway)
	}
	route.Set("interface", device)
	if i := slices.IndexFunc(addresses, func(a address) bool { return a.ip == source }); i >= 0 {
		a, link := addresses[i], all.named(addresses[i].device)
		route = append(route, a.facts()...)
		route = append(route, abi.DictOf("macaddress", cmp.Or[any](link.At("macaddress"), ""), "mtu", link.At("mtu"), "type", link.At("type"))...)
		if !a.v6 {
			route.Set("alias", a.label)
		}
	}
	return route
}

func locallyReachable(routes string) abi.Dict {
	v4, v6 := []string{}, []string{}
	for _, line := range lines(routes) {
		switch target := word(line, 1); {
		case word(line, 0) != "local":
		case strings.Contains(target, ":"):
			v6 = append(v6, target)
		default:
			v4 = append(v4, target)
		}
	}
	return abi.DictOf("ipv4", slices.Compact(v4), "ipv6", slices.Compact(v6))
}

var dnsSubset = subset{
	name: "dns", minimal: true,
	files: "/etc/resolv.conf",
	find: func(m *machine, f *facts) {
		dns := abi.Dict{}
		for _, line := range lines(m.files["/etc/resolv.conf"]) {
			fields := strings.Fields(line)
			if len(fields) < 2 {
				continue
			}
			switch key, values := fields[0], fields[1:]; key {
			case "nameserver":
				servers, _ := dns.At("nameservers").([]string)
				dns.Set("nameservers", append(servers, values...))
			case "domain":
				dns.Set(key, values[0])
			case "search", "sortlist":
				dns.Set(key, values)
			case "options":
				options, _ := dns.At(key).(abi.Dict)
				for _, option := range values {
					if name, v, ok := strings.Cut(option, ":"); ok {
						options.Set(name, v)
					} else {
						options.Set(name, true)
					}
				}
				dns.Set(key, options)
			}
		}
		f.add("dns", dns)
	},
}
