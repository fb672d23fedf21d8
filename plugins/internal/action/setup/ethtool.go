package setup

import (
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

const ethtoolScript = `has ethtool && for d_p in ` + netFolder + `/*/mtu; do
	d_p=${d_p%/*}; d_p=${d_p##*/}
	section "features $d_p"; ethtool -k "$d_p"; section "stamps $d_p"; ethtool -T "$d_p"
done`

// abilities returns what ethtool says that an interface can do, if it is installed.
func (m *machine) abilities(name string) (d abi.Dict) {
	if said := m.output("features " + name); said != "" {
		features := abi.Dict{}
		for _, line := range lines(said) {
			if feature, state, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
				features = append(features, abi.Pair{Key: strings.ReplaceAll(feature, "-", "_"), Value: state})
			}
		}
		d.Set("features", features)
	}
	said := m.output("stamps " + name)
	if said == "" {
		return d
	}
	// Only releases that print the kernel's constants, in brackets, fill these lists.
	constants := func(prefix string) []string {
		names := []string{}
		for _, rest := range strings.Split(said, prefix)[1:] {
			names = append(names, strings.ToLower(before(rest, ")")))
		}
		return names
	}
	d.Set("timestamping", constants("SOF_TIMESTAMPING_"))
	d.Set("hw_timestamp_filters", constants("HWTSTAMP_FILTER_"))
	if clock := between(said, "PTP Hardware Clock: ", "\n"); clock != "" && clock != "none" {
		d.Set("phc_index", number(clock))
	}
	return d
}
