package wait

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// tcpStates are in the order of Linux's numbers for them, from 1.
var tcpStates = []string{"ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT"}

// A drain says which of the target's connections are still to end.
type drain struct {
	port            int
	local, excluded []netip.Addr
	states          []int
}

func (w *waitFor) newDrain(h *sdk.Host) (d *drain, err error) {
	d = &drain{port: w.port}
	for _, state := range w.active {
		i := slices.Index(tcpStates, state)
		if i < 0 {
			return nil, sdk.Errorf("unknown active_connection_state (%s) defined", state).Fix("use " + strings.Join(tcpStates, ", "))
		}
		d.states = append(d.states, i+1)
	}
	if d.local, err = addresses(h, w.host); err == nil {
		d.excluded, err = addresses(h, w.excluded...)
	}
	return d, err
}

// addresses resolves names as the target does.
func addresses(h *sdk.Host, names ...string) (all []netip.Addr, err error) {
	for _, name := range names {
		lookup := abi.Exec{ReadOnly: true, Argv: []string{"getent", "ahosts", name}, Stdout: name}
		if _, err := netip.ParseAddr(name); err != nil {
			if err := h.Do(&lookup); err != nil || lookup.Status != 0 {
				return nil, sdk.Errorf("the target cannot resolve %s", name).Fix("give its address")
			}
		}
		for word := range strings.FieldsSeq(lookup.Stdout) {
			if address, err := netip.ParseAddr(word); err == nil {
				all = append(all, address.Unmap())
			}
		}
	}
	return all, nil
}

func (d *drain) done(h *sdk.Host) (bool, error) {
	v4, v6 := abi.Read{Path: "/proc/net/tcp"}, abi.Read{Path: "/proc/net/tcp6"}
	if _ = h.Do(&v4, &v6); v4.Err != nil { // IPv6 may be off
		return false, sdk.Errorf("state=drained needs Linux's table of connections: %v", v4.Err)
	}
	return d.count(v4.Data+v6.Data) == 0, nil
}

// count reads a table in the format of /proc/net/tcp.
func (d *drain) count(table string) (active int) {
	anywhere := slices.ContainsFunc(d.local, netip.Addr.IsUnspecified)
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		local, port := endpoint(fields[1])
		peer, _ := endpoint(fields[2])
		state, _ := strconv.ParseInt(fields[3], 16, 32)
		if port == d.port && slices.Contains(d.states, int(state)) && !slices.Contains(d.excluded, peer) && (anywhere || slices.Contains(d.local, local)) {
			active++
		}
	}
	return active
}

// endpoint parses ADDRESS:PORT, whose address is little-endian words of 32 bits.
func endpoint(text string) (netip.Addr, int) {
	words, hexPort, _ := strings.Cut(text, ":")
	var bytes []byte
	for ; len(words) >= 8; words = words[8:] {
		word, _ := strconv.ParseUint(words[:8], 16, 32)
		bytes = append(bytes, byte(word), byte(word>>8), byte(word>>16), byte(word>>24))
	}
	address, _ := netip.AddrFromSlice(bytes)
	port, _ := strconv.ParseInt(hexPort, 16, 32)
	return address.Unmap(), int(port)
}
