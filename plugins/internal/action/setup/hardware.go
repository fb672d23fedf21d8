package setup

import (
	"cmp"
	"math"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

var hardwareSubset = subset{
	name: "hardware", linux: true, writes: true, needs: "platform",
	aliases: "devices mounts processor processor_cores processor_count",
	files: "/proc/cpuinfo /proc/meminfo /proc/uptime /proc/self/status /proc/mounts /proc/self/mountinfo /sys/hypervisor/type " + deviceFiles + " " +
		dmi + "bios_* " + dmi + "board_* " + dmi + "chassis_* " + dmi + "product_* " + dmi + "sys_vendor",
	paths:  devicePaths + " /proc/xen",
	order:  "/sys/block $(partitioned)",
	links:  deviceLinks,
	script: mountScript + lvmScript + deviceScript,
	find: func(m *machine, f *facts) {
		processors(m, f)
		memory(m, f)
		firmware(m, f)
		devices(m, f)
		mounts(m, f)
		lvm(m, f)
		f.add("uptime_seconds", number(before(m.files["/proc/uptime"], ".")))
	},
}

func processors(m *machine, f *facts) {
	described, flags := []string{}, ""
	count, cores, threads := 0, 1, 1 // the last two of one socket
	socketIDs := map[string]bool{}
	for line := range strings.SplitSeq(m.files["/proc/cpuinfo"], "\n") {
		name, v, _ := strings.Cut(line, ":")
		switch v = strings.TrimSpace(v); strings.TrimSpace(name) {
		case "processor":
			count++
			described = append(described, v)
		case "model name", "Processor", "vendor_id", "cpu", "Vendor":
			described = append(described, v)
		case "# processors": // IBM Z
			count = number(v)
		case "max thread id":
			threads = number(v) + 1
		case "flags":
			flags = v
		case "physical id":
			socketIDs[v] = true
		case "cpu cores":
			cores = max(1, number(v))
		case "siblings":
			threads = number(v)
		}
	}
	sockets, xen := cmp.Or(len(socketIDs), count), m.paths["/proc/xen"] || m.value("/sys/hypervisor/type") == "xen"
	perCore := max(1, int(math.RoundToEven(float64(threads)/float64(cores))))
	total := sockets * cores * perCore
	switch {
	case m.uname().machine == "s390x":
		sockets, cores, total = 1, count/perCore, count
	case xen && flags != "" && !strings.Contains(flags, "vme"): // a paravirtual guest is shown its host's sockets
		sockets, cores, perCore, total = count, count, 1, count
	}
	f.add("processor", described, "processor_count", sockets, "processor_cores", cores,
		"processor_threads_per_core", perCore, "processor_vcpus", total,
		"processor_nproc", min(count, cmp.Or(countList(wordAfter(m.files["/proc/self/status"], "Cpus_allowed_list:")), count)))
	if flags != "" {
		f.add("flags", strings.Fields(flags))
	}
}

// countList counts the numbers in a list such as "0-3,8".
func countList(list string) (n int) {
	for _, part := range lines(strings.ReplaceAll(list, ",", "\n")) {
		first, last, _ := strings.Cut(part, "-")
		n += number(cmp.Or(last, first)) - number(first) + 1
	}
	return n
}

func memory(m *machine, f *facts) {
	info := settings(m.files["/proc/meminfo"], ":")
	if len(info) == 0 {
		return
	}
	mb := func(name string) int { return number(info[name]) / 1024 }
	total, free, swap, swapFree := mb("MemTotal"), mb("MemFree"), mb("SwapTotal"), mb("SwapFree")
	reclaimable := free + mb("Cached") + mb("Buffers")
	f.add("memtotal_mb", total, "memfree_mb", free, "swaptotal_mb", swap, "swapfree_mb", swapFree,
		"memory_mb", abi.DictOf(
			"real", abi.DictOf("total", total, "used", total-free, "free", free),
			"nocache", abi.DictOf("free", reclaimable, "used", total-reclaimable),
			"swap", abi.DictOf("total", swap, "free", swapFree, "used", swap-swapFree, "cached", mb("SwapCached"))))
}

// formFactors names the SMBIOS chassis types, from 1.
const formFactors = "Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,Hand Held," +
	"Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis," +
	"Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI," +
	"AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC"

func firmware(m *machine, f *facts) {
	for name := range strings.FieldsSeq(`bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor board_version
		chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid product_version`) {
		f.add(name, m.valueOr(dmi+name, "NA"))
	}
	form := "NA"
	if names, n := strings.Split(formFactors, ","), m.number(dmi+"chassis_type"); 1 <= n && n <= len(names) {
		form = names[n-1]
	}
	f.add("system_vendor", m.valueOr(dmi+"sys_vendor", "NA"), "form_factor", form)
}
