package setup

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

const (
	deviceFiles = "/sys/block/*/size /sys/block/*/removable /sys/block/*/dm/name " +
		"/sys/block/*/device/vendor /sys/block/*/device/model /sys/block/*/device/serial " +
		"/sys/block/*/device/sas_address /sys/block/*/device/sas_device_handle " +
		"/sys/block/*/queue/rotational /sys/block/*/queue/scheduler /sys/block/*/queue/logical_block_size " +
		"/sys/block/*/queue/discard_granularity /sys/block/*/queue/discard_max_hw_bytes /sys/block/*/*[0-9]/start /sys/block/*/*[0-9]/size"
	devicePaths = "/sys/class/block/*/holders/*"
	deviceLinks = "/dev/disk/by-id/* /dev/disk/by-label/* /dev/disk/by-uuid/* /dev/mapper/* /sys/block/*"
	// A mapped device passes the question on to its disk. The kinds that are left out have none.
	deviceScript = `section pci; has lspci && lspci -D
inquire() {
	for d_p in /sys/block/*; do
		case ${d_p##*/} in loop*|nbd*|ram*|zram*) continue;; esac
		section "inquiry ${d_p##*/}"; sg_inq "/dev/${d_p##*/}"
	done
}
has sg_inq && { section inquiries; echo yes; patiently sg_inq inquire; }`
)

// kernelSector is the unit in which the kernel counts, whatever a disk's own is.
const kernelSector = 512

// deviceNames returns, for each device, the links to it in a folder.
func (m *machine) deviceNames(folder string) map[string][]string {
	names := map[string][]string{}
	for _, name := range m.below[folder] {
		device := base(m.links[folder+"/"+name])
		names[device] = append(names[device], name)
	}
	return names
}

// disks is what is known of block devices beyond their own folders.
type disks struct {
	*machine
	names map[string]map[string][]string // by kind of name, then device
}

func nameKinds() []string { return []string{"ids", "uuids", "labels", "masters"} }

func devices(m *machine, f *facts) {
	d := disks{m, map[string]map[string][]string{
		"ids": m.deviceNames("/dev/disk/by-id"), "uuids": m.deviceNames("/dev/disk/by-uuid"),
		"labels": m.deviceNames("/dev/disk/by-label"), "masters": {},
	}}
	for _, device := range m.below["/sys/class/block"] {
		d.names["masters"][device] = m.below["/sys/class/block/"+device+"/holders"]
	}
	all, links := abi.Dict{}, abi.Dict{}
	for _, name := range m.below["/sys/block"] {
		all = append(all, abi.Pair{Key: name, Value: d.disk(name)})
	}
	for _, kind := range nameKinds() {
		named := abi.Dict{}
		for _, device := range slices.Sorted(maps.Keys(d.names[kind])) {
			named = append(named, abi.Pair{Key: device, Value: d.names[kind][device]})
		}
		links.Set(kind, named)
	}
	f.add("devices", all, "device_links", links)
}

func (d disks) disk(name string) abi.Dict {
	folder := "/sys/block/" + name + "/"
	sectorSize := cmp.Or(d.value(folder+"queue/logical_block_size"), "512")
	partitions := abi.Dict{}
	for _, part := range d.below["/sys/block/"+name] {
		if start := d.value(folder + part + "/start"); start != "" {
			partitions.Set(part, append(d.volume(part, folder+part+"/", kernelSector), abi.DictOf(
				"start", start, "sectorsize", kernelSector, "uuid", first(d.names["uuids"][part], nil))...))
		}
	}
	disk := append(d.volume(name, folder, number(sectorSize)), abi.DictOf(
		"virtual", 1, "host", d.controller(name), "partitions", partitions, "sectorsize", sectorSize,
		"removable", d.valueOr(folder+"removable", nil), "rotational", d.valueOr(folder+"queue/rotational", nil),
		"support_discard", d.valueOr(folder+"queue/discard_granularity", nil),
		"scheduler_mode", between(d.files[folder+"queue/scheduler"], "[", "]"))...)
	for _, attribute := range []string{"vendor", "model", "sas_address", "sas_device_handle"} {
		disk.Set(attribute, d.valueOr(folder+"device/"+attribute, nil))
	}
	if d.value(folder+"queue/discard_max_hw_bytes") == "0" {
		disk.Set("support_discard", "0")
	}
	if serial := d.serial(name); serial != "" {
		disk.Set("serial", serial)
	}
	for _, id := range d.names["ids"][name] {
		if wwn, ok := strings.CutPrefix(id, "wwn-"); ok {
			disk.Set("wwn", wwn)
		}
	}
	return disk
}

// controller describes the nearest PCI device on the way to a disk, if lspci is there.
func (d disks) controller(name string) string {
	for _, address := range slices.Backward(strings.Split(d.links["/sys/block/"+name], "/")) {
		if found := between("\n"+d.output("pci"), "\n"+address+" ", "\n"); found != "" {
			return found
		}
	}
	return ""
}

// serial is the first run of letters and digits that sg_inq gives, or without that
// program what the kernel gives.
func (d disks) serial(name string) string {
	if d.output("inquiries") == "" {
		return d.value("/sys/block/" + name + "/device/serial")
	}
	text := word(between(d.output("inquiry "+name), "erial number:", "\n"), 0)
	return text[:len(text)-len(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
	}))]
}

// volume returns the facts that disks and partitions share.
func (d disks) volume(name, folder string, sectorSize int) abi.Dict {
	var links abi.Dict
	for _, kind := range nameKinds() {
		links.Set(kind, append([]string{}, d.names[kind][name]...))
	}
	holders := []string{}
	for _, holder := range d.names["masters"][name] {
		if strings.HasPrefix(holder, "dm-") {
			holders = append(holders, cmp.Or(d.value("/sys/block/"+holder+"/dm/name"), holder))
		}
	}
	bytes := d.number(folder+"size") * kernelSector
	return abi.DictOf("links", links, "holders", holders, "size", humanSize(bytes), "sectors", bytes/max(1, sectorSize))
}

func humanSize(bytes int) string {
	size, units := float64(bytes), []string{"Bytes", "KB", "MB", "GB", "TB", "PB", "EB"}
	for size >= 1024 {
		size, units = size/1024, units[1:]
	}
	return strconv.FormatFloat(size, 'f', 2, 64) + " " + units[0]
}
