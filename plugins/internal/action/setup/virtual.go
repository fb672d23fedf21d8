package setup

import (
	"slices"
	"strings"
)

const dmi = "/sys/devices/virtual/dmi/id/"

var virtualSubset = subset{
	name: "virtual", linux: true,
	aliases: "virtualization_role virtualization_tech_guest virtualization_tech_host virtualization_type",
	files: "/proc/1/cgroup /run/systemd/container /proc/xen/capabilities /proc/modules /proc/cpuinfo " +
		dmi + "product_name " + dmi + "product_family " + dmi + "sys_vendor " + dmi + "bios_vendor",
	paths: "/.dockerenv /.dockerinit /proc/vz /proc/bc /proc/lve /proc/xen /dev/kvm",
	// The first process's environment may hold secrets, so only one variable leaves.
	script: `section container; [ -r /proc/1/environ ] && grep -az '^container=' /proc/1/environ`,
	find: func(m *machine, f *facts) {
		kind, role := "NA", "NA"
		seen := map[string][]string{"guest": {}, "host": {}}
		for _, s := range m.signs() {
			if !s.seen {
				continue
			}
			if kind == "NA" {
				kind, role = s.kind, s.role
			}
			seen[s.role] = append(seen[s.role], s.kind)
			if s.container {
				seen[s.role] = append(seen[s.role], "container")
			}
		}
		f.add("virtualization_type", kind, "virtualization_role", role)
		for _, role := range []string{"guest", "host"} {
			slices.Sort(seen[role])
			f.add("virtualization_tech_"+role, slices.Compact(seen[role]))
		}
	},
}

// A sign is evidence of one technology.
type sign struct {
	kind, role string
	container  bool
	seen       bool
}

// signs lists the evidence, the most telling first: a container before the
// virtual machine that it runs in, and that before what it could host itself.
func (m *machine) signs() []sign {
	container := func(kind string, seen bool) sign { return sign{kind, "guest", true, seen} }
	guest := func(kind string, seen bool) sign { return sign{kind, "guest", false, seen} }
	host := func(kind string, seen bool) sign { return sign{kind, "host", false, seen} }
	cgroup := func(text string) bool { return strings.Contains(m.files["/proc/1/cgroup"], text) }
	cpu := func(text string) bool { return strings.Contains(m.files["/proc/cpuinfo"], text) }
	module := func(name string) bool { return strings.Contains("\n"+m.files["/proc/modules"], "\n"+name+" ") }
	is := func(file string, values ...string) bool { return slices.Contains(values, m.value(dmi+file)) }
	declared, told := between(m.output("container"), "container=", "\x00"), m.value("/run/systemd/container")
	openVZ := m.paths["/proc/vz"] && !m.paths["/proc/lve"]
	dom0 := strings.Contains(m.files["/proc/xen/capabilities"], "control_d")
	return []sign{
		container("docker", cgroup("/docker/") || cgroup("/docker-")),
		container("lxc", cgroup("/lxc/") || cgroup("/machine.slice/machine-lxc")),
		container("containerd", cgroup("/system.slice/containerd.service")),
		container("lxc", strings.HasPrefix(declared, "lxc")),
		container("podman", declared == "podman"),
		container("container", declared != ""),
		host("openvz", openVZ && m.paths["/proc/bc"]),
		container("openvz", openVZ && !m.paths["/proc/bc"]),
		container(told, told != ""),
		container("docker", m.paths["/.dockerenv"] || m.paths["/.dockerinit"]),
		host("xen", dom0),
		guest("xen", m.paths["/proc/xen"] && !dom0),
		guest("kvm", is("product_name", "KVM", "KVM Server", "Bochs", "AHV", "CloudStack KVM Hypervisor")),
		guest("oVirt", is("sys_vendor", "oVirt")),
		guest("RHV", is("sys_vendor", "Red Hat") && is("product_family", "RHV")),
		guest("RHEV", is("sys_vendor", "Red Hat") && !is("product_family", "RHV") && is("product_name", "RHEV Hypervisor")),
		guest("VMware", strings.HasPrefix(m.value(dmi+"product_name"), "VMware")),
		guest("openstack", is("product_name", "OpenStack Compute", "OpenStack Nova")),
		guest("xen", is("bios_vendor", "Xen")),
		guest("virtualbox", is("bios_vendor", "innotek GmbH")),
		guest("kvm", is("bios_vendor", "Amazon EC2", "DigitalOcean", "Hetzner", "Linode")),
		guest("kvm", is("sys_vendor", "QEMU", "Amazon EC2", "DigitalOcean", "Google", "Scaleway", "Nutanix")),
		guest("KubeVirt", is("sys_vendor", "KubeVirt")),
		guest("VirtualPC", is("sys_vendor", "Microsoft Corporation")),
		guest("parallels", is("sys_vendor", "Parallels Software International Inc.")),
		guest("openstack", is("sys_vendor", "OpenStack Foundation")),
		guest("kvm", cpu("QEMU Virtual CPU") || cpu("pSeries (emulated by qemu)")),
		guest("uml", cpu("User Mode Linux")),
		host("kvm", module("kvm")),
		host("virtualbox", module("vboxdrv")),
		guest("kvm", module("virtio")),
		guest("bhyve", is("product_name", "BHYVE")),
		host("kvm", m.paths["/dev/kvm"]),
	}
}
