package setup

import (
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

var cmdlineSubset = subset{
	name: "cmdline", minimal: true, linux: true,
	files: "/proc/cmdline",
	find: func(m *machine, f *facts) {
		last, every := abi.Dict{}, abi.Dict{}
		for _, parameter := range kernelParameters(m.value("/proc/cmdline")) {
			name, text, hasValue := strings.Cut(parameter, "=")
			var v any = true
			if hasValue {
				v = text
			}
			last.Set(name, v)
			switch earlier := every.At(name).(type) {
			case string:
				v = []any{earlier, v}
			case []any:
				v = append(earlier, v)
			}
			every.Set(name, v)
		}
		f.add("cmdline", last, "proc_cmdline", every)
	},
}

// kernelParameters splits a line at the spaces outside double quotes.
func kernelParameters(line string) []string {
	var parameters []string
	open := false
	for w := range strings.FieldsSeq(line) {
		if open {
			parameters[len(parameters)-1] += " " + w
		} else {
			parameters = append(parameters, w)
		}
		open = open != (strings.Count(w, `"`)%2 == 1)
	}
	return parameters
}

var loadSubset = subset{
	name: "loadavg", linux: true,
	files: "/proc/loadavg",
	find: func(m *machine, f *facts) {
		load := abi.Dict{}
		for i, span := range []string{"1m", "5m", "15m"} {
			if n, err := strconv.ParseFloat(word(m.files["/proc/loadavg"], i), 64); err == nil {
				load.Set(span, n)
			}
		}
		f.add("loadavg", load)
	},
}

var chrootSubset = subset{
	name: "chroot", aliases: "is_chroot",
	files: "/proc/mounts",
	// Only root may look at the first process. Others can tell that a root folder
	// which has no line in the table of mounts is not the real one.
	script: `section chroot
if [ -n "${debian_chroot-}" ]; then echo yes
elif [ -e /proc/1/root/. ]; then [ / -ef /proc/1/root/. ] || echo yes
else echo unknown; fi`,
	find: func(m *machine, f *facts) {
		said, mounts := word(m.output("chroot"), 0), m.files["/proc/mounts"]
		f.add("is_chroot", said == "yes" || said == "unknown" && mounts != "" && !strings.Contains(mounts, " / "))
	},
}

var iscsiSubset = subset{
	name:  "iscsi",
	files: "/etc/iscsi/initiatorname.iscsi",
	find: func(m *machine, f *facts) {
		f.add("iscsi_iqn", settings(m.files["/etc/iscsi/initiatorname.iscsi"], "=")["InitiatorName"])
	},
}

var nvmeSubset = subset{
	name:  "nvme",
	files: "/etc/nvme/hostnqn",
	find:  func(m *machine, f *facts) { f.add("hostnqn", m.value("/etc/nvme/hostnqn")) },
}

var wwnSubset = subset{
	name:  "fibre_channel_wwn",
	files: "/sys/class/fc_host/*/port_name",
	find: func(m *machine, f *facts) {
		names := []string{}
		for _, host := range m.below["/sys/class/fc_host"] {
			names = append(names, strings.TrimPrefix(m.value("/sys/class/fc_host/"+host+"/port_name"), "0x"))
		}
		f.add("fibre_channel_wwn", names)
	},
}
