package setup

import (
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

const lvmScript = `lvm_report() {
	for d_p in vgs:vg_name,vg_size,vg_free,lv_count,pv_count lvs:lv_name,lv_size,vg_name pvs:pv_name,pv_size,pv_free,vg_name; do
		section "${d_p%:*}"; "${d_p%:*}" --noheadings --nosuffix --units g --separator , -o "${d_p#*:}"
	done
	section lvm; echo complete
}
has vgs && [ -O / ] && patiently LVM lvm_report
`

func lvm(m *machine, f *facts) {
	if m.output("lvm") == "" {
		f.add("lvm", "N/A")
		return
	}
	lvs, vgs, pvs := abi.Dict{}, abi.Dict{}, abi.Dict{}
	for _, vg := range m.rows("vgs", 5) {
		own := abi.Dict{}
		for _, lv := range m.rows("lvs", 3) {
			if lv[2] == vg[0] {
				own.Set(lv[0], abi.DictOf("size_g", lv[1]))
				lvs.Set(lv[0], abi.DictOf("size_g", lv[1], "vg", lv[2]))
			}
		}
		vgs.Set(vg[0], abi.DictOf("size_g", vg[1], "free_g", vg[2], "num_lvs", vg[3], "num_pvs", vg[4], "lvs", own))
	}
	for _, pv := range m.rows("pvs", 4) {
		if name := m.value("/sys/block/" + strings.TrimPrefix(pv[0], "/dev/") + "/dm/name"); name != "" {
			pv[0] = "/dev/mapper/" + name
		}
		pvs.Set(pv[0], abi.DictOf("size_g", pv[1], "free_g", pv[2], "vg", pv[3]))
	}
	f.add("lvm", abi.DictOf("lvs", lvs, "vgs", vgs, "pvs", pvs))
}

// rows returns the cells of the lines of a report that have so many.
func (m *machine) rows(report string, columns int) (rows [][]string) {
	for _, line := range lines(m.output(report)) {
		if cells := strings.Split(strings.TrimSpace(line), ","); len(cells) == columns {
			rows = append(rows, cells)
		}
	}
	return rows
}
