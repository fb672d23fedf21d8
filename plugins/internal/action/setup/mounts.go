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
//
// lsblk may have to read a disk, so it is asked only of those that udev has no link to.
const mountScript = `section statfs
measure() { ${d_kill-} stat -f -c '%S %b %a %c %d %s %n' "$@"; }
measure_each() { for d_p; do measure "$d_p" & done; }
unlinked() {
	[ -b "$1" ] || return
	for d_link in /dev/disk/by-uuid/*; do [ "$d_link" -ef "$1" ] && return 1; done
	case "$d_disks " in *" $1 "*) return 1;; esac
}
set --; d_disks=
[ -r /proc/mounts ] && while read -r d_device d_p d_type d_rest; do
	case $d_device in /dev/*) unlinked "$d_device" && d_disks="$d_disks $d_device";; /*|\\*|*:/*) ;; *) continue;; esac
	case $d_p in *\\*) d_p=$(printf %b "$(printf '%s\n' "$d_p" | sed 's/\\/\\0/g')");; esac
	set -- "$@" "$d_p"
done </proc/mounts
has timeout && d_kill="timeout -s KILL $((d_timeout + 1))"
[ $# = 0 ] || within 1 measure "$@" || { within "$d_timeout" measure_each "$@" || { section hung; echo yes; }; }
section uuids; [ -z "$d_disks" ] || ! has lsblk || lsblk -dnlp -o NAME,UUID $d_disks
`

func mounts(m *machine, f *facts) {
	measured := map[string][]string{}
	for _, line := range lines(m.output("statfs")) {
		if fields := strings.SplitN(line, " ", 7); len(fields) == 7 {
			measured[fields[6]] = fields
		}
	}
	// A mount of anything but a file system's root counts as a bind mount.
	bound := map[string]bool{}
	for _, line := range lines(m.files["/proc/self/mountinfo"]) {
		if word(line, 3) != "/" {
			bound[unescape(word(line, 4))] = true
		}
	}
	uuids, linked := map[string]string{}, m.deviceNames("/dev/disk/by-uuid")
	for _, line := range lines(m.output("uuids")) {
		uuids[word(line, 0)] = word(line, 1)
	}
	all := []abi.Dict{}
	for _, entry := range m.mountTable() {
		device, point, options := entry[0], entry[1], entry[3]
		if bound[point] {
			options += ",bind"
		}
		mount := abi.DictOf("mount", point, "device", device, "fstype", entry[2], "options", options,
			"dump", number(entry[4]), "passno", number(entry[5]))
		if sizes, ok := measured[point]; ok {
			size, blocks, free, inodes, freeInodes := number(sizes[0]), number(sizes[1]), number(sizes[2]), number(sizes[3]), number(sizes[4])
			mount = append(mount, abi.DictOf("size_total", size*blocks, "size_available", size*free,
				"block_size", number(sizes[5]), "block_total", blocks, "block_available", free, "block_used", blocks-free,
				"inode_total", inodes, "inode_available", freeInodes, "inode_used", inodes-freeInodes)...)
		} else if m.output("hung") != "" {
			mount.Set("note", "Could not get extra information due to timeout")
			f.warn("the mount %s did not answer in time, so its sizes are missing", point)
		}
		mount.Set("uuid", first(linked[base(cmp.Or(m.links[device], device))], "N/A"))
		if uuid := uuids[device]; uuid != "" {
			mount.Set("uuid", uuid)
		}
		all = append(all, mount)
	}
	f.add("mounts", all)
}

// mountTable returns the fields of the mounts of devices and of servers. Of those
// at one place it has the last, which hides the others.
func (m *machine) mountTable() (table [][]string) {
	places := map[string]int{}
	for _, line := range lines(m.files["/proc/mounts"]) {
		fields := strings.Fields(line)
		for i, field := range fields {
			fields[i] = unescape(field)
		}
		if len(fields) != 6 || fields[2] == "none" || fields[0][0] != '/' && fields[0][0] != '\\' && !strings.Contains(fields[0], ":/") {
			continue
		}
		if i, stacked := places[fields[1]]; stacked {
			table[i] = fields
		} else {
			places[fields[1]], table = len(table), append(table, fields)
		}
	}
	return table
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
