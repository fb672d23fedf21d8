package setup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

const osReleaseFiles = "/etc/os-release /usr/lib/os-release"

var distributionSubset = subset{
	name: "distribution", minimal: true,
	aliases: "distribution_major_version distribution_release distribution_version os_family",
	files: osReleaseFiles + " /etc/debian_version /etc/redhat-release /etc/centos-release /etc/oracle-release" +
		" /etc/alpine-release /etc/arch-release",
	links:  "/etc/products.d/baseproduct",
	script: "section macos; has sw_vers && sw_vers -productVersion",
	find: func(m *machine, f *facts) {
		d := m.distribution()
		f.add("distribution", d.name, "os_family", d.family(), "distribution_release", d.release,
			"distribution_version", d.version, "distribution_major_version", d.major())
		if d.minor != "" {
			f.add("distribution_minor_version", d.minor)
		}
		if cpe := m.osRelease()["CPE_NAME"]; cpe != "" {
			f.add("distribution_cpe_name", cpe)
		}
		if d.file != "" {
			f.add("distribution_file_path", d.file, "distribution_file_variety", d.variety)
		}
		if d.file != "" && d.variety != "Archlinux" {
			f.add("distribution_file_parsed", true)
		}
	},
}

// A distribution has the names that Ansible gives it, which follow no one rule.
type distribution struct {
	name, version, minor, release string
	file, variety                 string // where it was recognised, and as what
}

func (d distribution) major() string { return before(d.version, ".") }

func (m *machine) osRelease() map[string]string {
	return settings(cmp.Or(m.files["/etc/os-release"], m.files["/usr/lib/os-release"]), "=")
}

func (m *machine) distribution() distribution {
	switch u := m.uname(); u.system {
	case "Linux":
		return m.linux()
	case "Darwin":
		return distribution{name: "MacOSX", version: word(m.output("macos"), 0), release: u.release}
	default:
		return distribution{name: u.system, version: before(u.release, "-"), release: u.release}
	}
}

func (m *machine) linux() distribution {
	os := m.osRelease()
	codename, named := os["VERSION_CODENAME"]
	if !named {
		codename = cmp.Or(os["UBUNTU_CODENAME"], between(os["VERSION"], "(", ")"), "NA")
	}
	d := distribution{name: os["NAME"], version: cmp.Or(os["VERSION_ID"], "NA"), release: codename, file: "/etc/os-release", variety: "NA"}
	_, minor, _ := strings.Cut(d.version, ".")
	found := func(name, file, variety string) { d.name, d.file, d.variety = name, file, variety }

	switch id := os["ID"]; {
	case m.paths["/etc/oracle-release"]:
		found("OracleLinux", "/etc/oracle-release", "OracleLinux")
	case strings.Contains(m.files["/etc/centos-release"], "CentOS Stream"):
		found("CentOS", "/etc/centos-release", "CentOS")
		d.release = "Stream"
	case id == "amzn":
		found("Amazon", d.file, "Amazon")
		d.minor = cmp.Or(minor, "NA")
	case m.value("/etc/redhat-release") != "":
		d.redHat(m.value("/etc/redhat-release"))
	case m.paths["/etc/alpine-release"]:
		found("Alpine", "/etc/alpine-release", "Alpine")
		d.version = m.value("/etc/alpine-release")
	case m.paths["/etc/arch-release"] || id == "arch":
		found("Archlinux", "/etc/arch-release", "Archlinux")
	case strings.Contains(strings.ToLower(id+os["ID_LIKE"]+os["PRETTY_NAME"]), "suse"):
		d.variety, d.release = "SUSE", minor
		if strings.HasPrefix(id, "sle") {
			d.release = cmp.Or(minor, "0")
		}
		if strings.HasSuffix(m.links["/etc/products.d/baseproduct"], "SLES_SAP.prod") {
			d.name = "SLES_SAP"
		}
	case debianName(id) != "":
		found(debianName(id), d.file, "Debian")
		if point := m.value("/etc/debian_version"); point != "" && d.name == "Debian" {
			_, d.minor, _ = strings.Cut(point, ".")
			if id == "debian" {
				d.version = point
			}
		}
	case d.name == "":
		found("OtherLinux", "", "")
	}
	return d
}

// redHat reads a line such as "Rocky Linux release 9.4 (Blue Onyx)".
func (d *distribution) redHat(line string) {
	d.name, d.file, d.variety = word(line, 0), "/etc/redhat-release", "RedHat"
	if strings.Contains(line, "Red Hat") {
		d.name = "RedHat"
	}
	if d.version == "NA" || d.name == "CentOS" {
		parts := strings.Split(cmp.Or(wordAfter(line, "release"), d.version), ".")
		d.version = strings.Join(parts[:min(2, len(parts))], ".")
	}
	if d.release == "NA" {
		d.release = cmp.Or(between(line, "(", ")"), "NA")
	}
}

func debianName(id string) string {
	return map[string]string{
		"debian": "Debian", "raspbian": "Debian", "ubuntu": "Ubuntu", "linuxmint": "Linux Mint", "kali": "Kali",
		"devuan": "Devuan", "parrot": "Parrot", "deepin": "Deepin", "uos": "Uos", "cumulus-linux": "Cumulus Linux",
	}[strings.ToLower(id)]
}

func (d distribution) family() string {
	among := func(names string) bool { return slices.Contains(strings.Split(names, ","), d.name) }
	switch {
	case d.variety == "RedHat" || d.variety == "CentOS" ||
		among("OracleLinux,Amazon,EulerOS,openEuler,TencentOS,Kylin Linux Advanced Server"):
		return "RedHat"
	case d.variety == "Debian" || among("Pop!_OS,KDE neon,Pardus GNU/Linux,OSMC,Univention Corporate Server"):
		return "Debian"
	case d.variety == "SUSE":
		return "Suse"
	case d.name == "MacOSX":
		return "Darwin"
	}
	return d.name
}

var lsbSubset = subset{
	name: "lsb", minimal: true,
	files: osReleaseFiles + " /etc/lsb-release",
	// Debian's lsb_release is slow, and only repeats these files.
	script: `section lsb; if has lsb_release; then if [ -e /etc/debian_version ]; then echo files; else lsb_release -a; fi; fi`,
	find: func(m *machine, f *facts) {
		said := settings(m.output("lsb"), ":")
		id, release, description, codename := said["Distributor ID"], said["Release"], said["Description"], said["Codename"]
		if file := settings(m.files["/etc/lsb-release"], "="); id == "" {
			id, release, description, codename = file["DISTRIB_ID"], file["DISTRIB_RELEASE"], file["DISTRIB_DESCRIPTION"], file["DISTRIB_CODENAME"]
		}
		if os := m.osRelease(); id == "" && m.output("lsb") == "files\n" && os["ID"] != "" {
			id, description = strings.ToUpper(os["ID"][:1])+os["ID"][1:], os["PRETTY_NAME"]
			release, codename = cmp.Or(os["VERSION_ID"], "n/a"), cmp.Or(os["VERSION_CODENAME"], "n/a")
		}
		lsb := abi.Dict{}
		if id != "" {
			lsb = abi.DictOf("id", id, "description", description, "release", release, "codename", codename, "major_release", before(release, "."))
		}
		f.add("lsb", lsb)
	},
}
