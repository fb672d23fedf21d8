package setup

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

// mountScript measures all mounts with one process. Only if that does not come
// back does each get its own, so that a hung one delays no other.
//
// Each line of output ends in the mount point. The kernel escapes characters in
// octal as \040, which printf's %b wants as \0040.
const mountScript = `section statfs
measure() { ${d_kill-} stat -f -c '%S %b %a %c %d %n' "$@"; }
measure_each() { for d_p; do measure "$d_p" & done; }
set --
[ -r /proc/mounts ] && while read -r d_device d_p d_type d_rest; do
	case $d_device in /*|\\*|*:/*) ;; *) continue;; esac
	case $d_p in *\\*) d_p=$(printf %b "$(printf '%s\n' "$d_p" | sed 's/\\/\\0/g')");; esac
	set -- "$@" "$d_p"
done </proc/mounts
has timeout && d_kill="timeout -s KILL $((d_timeout + 1))"
[ $# = 0 ] || within 1 measure "$@" || within "$d_timeout" measure_each "$@"
`

func mounts(m *machine, f *facts) {
	measured := map[string][]string{}
	for _, line := range lines(m.output("statfs")) {
		if fields := strings.SplitN(line, " ", 6); len(fields) == 6 {
			measured[fields[5]] = fields
		}
	}
	uuids := m.deviceNames("/dev/disk/by-uuid")
	all := []abi.Dict{}
	for _, line := range lines(m.files["/proc/mounts"]) {
		fields := strings.Fields(line)
		if len(fields) != 6 {
			continue
		}
		device, point, kind := unescape(fields[0]), unescape(fields[1]), fields[2]
		if kind == "none" || device[0] != '/' && device[0] != '\\' && !strings.Contains(device, ":/") {
			continue
		}
		mount := abi.DictOf("mount", point, "device", device, "fstype", kind, "options", fields[3],
			"dump", number(fields[4]), "passno", number(fields[5]))
		if sizes, ok := measured[point]; ok {
			size, blocks, free, inodes, freeInodes := number(sizes[0]), number(sizes[1]), number(sizes[2]), number(sizes[3]), number(sizes[4])
			mount = append(mount, abi.DictOf("size_total", size*blocks, "size_available", size*free,
				"block_size", size, "block_total", blocks, "block_available", free, "block_used", blocks-free,
				"inode_total", inodes, "inode_available", freeInodes, "inode_used", inodes-freeInodes)...)
		} else {
			mount.Set("note", "Could not get extra information: the mount did not answer, or may not be read")
		}
		mount.Set("uuid", first(uuids[base(cmp.Or(m.links[device], device))], "N/A"))
		all = append(all, mount)
	}
	f.add("mounts", all)
}

func first(names []string, otherwise any) any {
	if len(names) == 0 {
		return otherwise
	}
	return names[0]
}

// unescape undoes the kernel's octal escapes.
func unescape(text string) string {
	parts := strings.Split(text, `\`)
	for i, part := range parts[1:] {
		if code, err := strconv.ParseUint(part[:min(3, len(part))], 8, 8); err == nil && len(part) >= 3 {
			parts[i+1] = string([]byte{byte(code)}) + part[3:]
		} else {
			parts[i+1] = `\` + part
		}
	}
	return strings.Join(parts, "")
}

const lvmScript = `lvm_report() {
	for d_p in vgs:vg_name,vg_size,vg_free,lv_count,pv_count lvs:lv_name,lv_size,vg_name pvs:pv_name,pv_size,pv_free,vg_name; do
		section "${d_p%:*}"; "${d_p%:*}" --noheadings --nosuffix --units g --separator , -o "${d_p#*:}"
	done
	section lvm; echo complete
}
has vgs && [ -w /etc/passwd ] && within "$d_timeout" lvm_report`

func lvm(m *machine, f *facts) {
	if m.output("lvm") == "" {
		f.add("lvm", "N/A")
		return
	}
	table := func(section string, columns ...string) abi.Dict {
		rows := abi.Dict{}
		for _, line := range lines(m.output(section)) {
			if cells := strings.Split(strings.TrimSpace(line), ","); len(cells) == len(columns)+1 {
				var row abi.Dict
				for i, column := range columns {
					row.Set(column, cells[i+1])
				}
				rows.Set(cells[0], row)
			}
		}
		return rows
	}
	f.add("lvm", abi.DictOf("lvs", table("lvs", "size_g", "vg"), "vgs", table("vgs", "size_g", "free_g", "num_lvs", "num_pvs"),
		"pvs", table("pvs", "size_g", "free_g", "vg")))
}
