package setup

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

var selinuxSubset = subset{
	name: "selinux", minimal: true,
	files: "/sys/fs/selinux/enforce /sys/fs/selinux/policyvers /etc/selinux/config",
	paths: "/lib*/libselinux.so.1 /lib/*-linux-*/libselinux.so.1 /usr/lib*/libselinux.so.1 /usr/lib/*-linux-*/libselinux.so.1",
	find: func(m *machine, f *facts) {
		// Ansible asks libselinux, and playbooks tell systems that lack it by these words.
		if !strings.Contains(m.output("paths"), "/libselinux.so.1\n") && !m.paths["/sys/fs/selinux/enforce"] {
			f.add("selinux", abi.DictOf("status", "Missing selinux Python library"), "selinux_python_present", false)
			return
		}
		selinux := abi.DictOf("status", "disabled")
		if m.paths["/sys/fs/selinux/enforce"] && m.paths["/etc/selinux/config"] {
			config, mode := settings(m.files["/etc/selinux/config"], "="), "permissive"
			if m.number("/sys/fs/selinux/enforce") == 1 {
				mode = "enforcing"
			}
			selinux = abi.DictOf("status", "enabled", "policyvers", m.number("/sys/fs/selinux/policyvers"),
				"config_mode", cmp.Or(strings.ToLower(config["SELINUX"]), "unknown"), "mode", mode,
				"type", cmp.Or(config["SELINUXTYPE"], "targeted"))
		}
		f.add("selinux", selinux, "selinux_python_present", true)
	},
}

var apparmorSubset = subset{
	name: "apparmor", minimal: true,
	paths: "/sys/kernel/security/apparmor",
	find: func(m *machine, f *facts) {
		status := "disabled"
		if m.paths["/sys/kernel/security/apparmor"] {
			status = "enabled"
		}
		f.add("apparmor", abi.DictOf("status", status))
	},
}

var fipsSubset = subset{
	name: "fips", minimal: true,
	files: "/proc/sys/crypto/fips_enabled",
	find:  func(m *machine, f *facts) { f.add("fips", m.number("/proc/sys/crypto/fips_enabled") == 1) },
}

var capsSubset = subset{
	name: "caps", minimal: true,
	aliases: "system_capabilities system_capabilities_enforced",
	script:  "section caps; has capsh && capsh --print",
	find: func(m *machine, f *facts) {
		var enforced, capabilities any = "N/A", "N/A"
		if current, ok := settings(m.output("caps"), ":")["Current"]; current == "=ep" {
			enforced, capabilities = "False", []string{}
		} else if ok {
			enforced, capabilities = "True", strings.Split(strings.TrimSpace(between(current, "=", "=")), ",")
		}
		f.add("system_capabilities_enforced", enforced, "system_capabilities", capabilities)
	},
}

var keysSubset = subset{
	name: "ssh_pub_keys", minimal: true,
	aliases: "ssh_host_key_dsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public ssh_host_key_rsa_public ssh_host_pub_keys",
	files:   "/etc/ssh/ssh_host_*_key.pub",
	find: func(m *machine, f *facts) {
		for _, algorithm := range []string{"dsa", "rsa", "ecdsa", "ed25519"} {
			if key := m.value("/etc/ssh/ssh_host_" + algorithm + "_key.pub"); key != "" {
				name := "ssh_host_key_" + algorithm + "_public"
				f.add(name, word(key, 1), name+"_keytype", word(key, 0))
			}
		}
	},
}
