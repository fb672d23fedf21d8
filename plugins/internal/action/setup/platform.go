package setup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

type uname struct{ system, node, release, version, machine string }

func (m *machine) uname() uname {
	parts := strings.SplitN(strings.TrimSpace(m.output("uname")), " ", 4)
	if len(parts) < 4 {
		return uname{}
	}
	last := strings.LastIndexByte(parts[3], ' ')
	return uname{parts[0], parts[1], parts[2], parts[3][:max(0, last)], parts[3][last+1:]}
}

var platformSubset = subset{
	name: "platform", minimal: true,
	aliases: "architecture kernel kernel_version machine machine_id python_version system",
	files:   "/etc/machine-id /var/lib/dbus/machine-id",
	// The fifth byte of an ELF program says whether it has 32 or 64 bits.
	script: `section elf; dd if=/bin/sh bs=5 count=1
` + namesScript + pythonScript,
	find: func(m *machine, f *facts) {
		u := m.uname()
		fqdn := m.fullName()
		_, domain, _ := strings.Cut(fqdn, ".")
		bits, architecture := "64", u.machine
		if m.output("elf") == "\x7fELF\x01" {
			bits = "32"
		}
		if len(u.machine) == 4 && u.machine[0] == 'i' && strings.HasSuffix(u.machine, "86") {
			architecture = "i386"
		}
		f.add("system", u.system, "kernel", u.release, "kernel_version", u.version, "machine", u.machine,
			"architecture", architecture, "userspace_bits", bits,
			"nodename", u.node, "hostname", before(u.node, "."), "fqdn", fqdn, "domain", domain)
		if architecture == "x86_64" || architecture == "i386" {
			f.add("userspace_architecture", map[string]string{"32": "i386", "64": "x86_64"}[bits])
		}
		if id := cmp.Or(m.value("/var/lib/dbus/machine-id"), m.value("/etc/machine-id")); id != "" {
			f.add("machine_id", word(id, 0))
		}
		if _, version := m.python(); version != "" {
			f.add("python_version", version)
		}
	},
}

// pythonScript is part of two subsets, and does its work once.
const pythonScript = `
[ "${d_looked-}" ] || { d_looked=1; section python
case $d_python in ''|auto*) d_python='python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 /usr/bin/python3 python3';; esac
for d_p in ${d_python#*/env }; do command -v "$d_p" && "$d_p" -V 2>&1 && break; done; }`

// python returns the interpreter that Ansible would use, if there is one.
func (m *machine) python() (path, version string) {
	found := lines(m.output("python"))
	if i := slices.IndexFunc(found, func(line string) bool { return word(line, 0) == "Python" }); i > 0 {
		return found[i-1], word(found[i], 1)
	}
	return "", ""
}

var pythonSubset = subset{
	name: "python", minimal: true,
	script: pythonScript,
	find: func(m *machine, f *facts) {
		path, version := m.python()
		level, serial := "final", ""
		version = strings.TrimSuffix(version, "+")
		for mark, name := range map[string]string{"a": "alpha", "b": "beta", "rc": "candidate"} {
			if release, n, ok := strings.Cut(version, mark); ok {
				version, level, serial = release, name, n
			}
		}
		parts := strings.Split(version, ".")
		if len(parts) != 3 {
			return
		}
		kind := "cpython"
		if strings.Contains(m.output("python"), "\n[PyPy ") {
			kind = "pypy"
		}
		major, minor, micro := number(parts[0]), number(parts[1]), number(parts[2])
		f.add("python", abi.DictOf(
			"version", abi.DictOf("major", major, "minor", minor, "micro", micro, "releaselevel", level, "serial", number(serial)),
			"version_info", []any{major, minor, micro, level, number(serial)},
			"executable", path, "has_sslcontext", true, "type", kind))
	},
}

func (m *machine) environment() abi.Dict {
	text, separator := m.output("env"), "\x00"
	if !strings.Contains(text, separator) {
		separator = "\n"
	}
	env := abi.Dict{}
	for entry := range strings.SplitSeq(text, separator) {
		if name, v, ok := strings.Cut(entry, "="); ok {
			env = append(env, abi.Pair{Key: name, Value: v})
		}
	}
	return env
}

var envSubset = subset{
	name: "env", minimal: true,
	find: func(m *machine, f *facts) { f.add("env", m.environment()) },
}

var userSubset = subset{
	name: "user", minimal: true,
	aliases: "effective_group_ids effective_user_id real_user_id user_dir user_gecos user_gid user_id user_shell user_uid",
	script: `section id; d_id=$(id); printf '%s\n' "$d_id"
d_uid=${d_id#uid=}; d_uid=${d_uid%%[!0-9]*}; d_user=${LOGNAME:-${USER-}}
section passwd; getent passwd ${d_user:+"$d_user"} "$d_uid" || cat /etc/passwd`,
	find: func(m *machine, f *facts) {
		id := func(name string) string {
			return before(before(between(" "+m.output("id"), " "+name+"=", " "), "("), "\n")
		}
		uid, gid := id("uid"), id("gid")
		f.add("real_user_id", number(uid), "effective_user_id", number(cmp.Or(id("euid"), uid)),
			"real_group_id", number(gid), "effective_group_id", number(cmp.Or(id("egid"), gid)))

		env := m.environment()
		variable := func(name string) string { v, _ := env.At(name).(string); return v }
		name := cmp.Or(variable("LOGNAME"), variable("USER"), between(m.output("id"), "(", ")"))
		entry := account(m.output("passwd"), name, uid)
		if entry == nil {
			entry = []string{name, "", uid, gid, "", variable("HOME"), variable("SHELL")}
		}
		f.add("user_id", name, "user_uid", number(entry[2]), "user_gid", number(entry[3]),
			"user_gecos", entry[4], "user_dir", entry[5], "user_shell", entry[6])
	},
}

// account returns the fields of the passwd entry with that name, or else that number.
func account(passwd, name, uid string) (found []string) {
	for _, line := range lines(passwd) {
		switch entry := strings.Split(line, ":"); {
		case len(entry) != 7:
		case entry[0] == name:
			return entry
		case entry[2] == uid && found == nil:
			found = entry
		}
	}
	return found
}
