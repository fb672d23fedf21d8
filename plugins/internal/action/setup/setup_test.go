package setup

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// seen returns a Linux machine. A key that begins with a slash is a file, or a
// link if its text begins with an arrow. Any other is a section.
func seen(parts map[string]string) *machine {
	var files, links, sections strings.Builder
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		switch text := parts[name]; {
		case name[0] != '/':
			sections.WriteString(sectionMark + name + "\n" + text)
		case strings.HasPrefix(text, "-> "):
			links.WriteString("lrwxrwxrwx 1 0 0 9 Jan  1 00:00 " + name + " " + text + "\n")
		default:
			files.WriteString("\n==> " + name + " <==\n" + text)
		}
	}
	m, _ := observe(sections.String() + sectionMark + "uname\nLinux web1 6.1.0 #1 SMP Debian x86_64\n" +
		sectionMark + "files\n" + files.String() + sectionMark + "links\n" + links.String())
	return m
}

func plain(v any) any {
	switch v := v.(type) {
	case abi.Dict:
		m := map[string]any{}
		for _, pair := range v {
			m[pair.Key.(string)] = plain(pair.Value)
		}
		return m
	case []abi.Dict:
		list := []any{}
		for _, item := range v {
			list = append(list, plain(item))
		}
		return list
	}
	return v
}

// fact returns, as JSON, the fact at a dotted path.
func fact(f facts, path string) string {
	var v any = f.list
	for key := range strings.SplitSeq("ansible_"+path, ".") {
		d, _ := v.(abi.Dict)
		v = d.At(key)
	}
	text, _ := json.Marshal(plain(v))
	return string(text)
}

func TestDistributions(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/distributions.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		name, path, _ := strings.Cut(file.Name, "/")
		if path != "facts" {
			files["/"+path] = string(file.Data)
			continue
		}
		var got []string
		for _, pair := range collect([]subset{distributionSubset}, seen(files)).list {
			got = append(got, strings.Replace(sdk.Sprintf("%s=%v", pair.Key, pair.Value), "=true", "=True", 1)[len("ansible_"):])
		}
		want := lines(string(file.Data))
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
		clear(files)
	}
}

func TestChoose(t *testing.T) {
	for terms, want := range map[string]string{
		"all":                   "distribution user hardware network virtual env",
		"!all":                  "distribution user env",
		"!hardware":             "distribution user env",
		"!all !min":             "",
		"!all !min network":     "distribution network",
		"!min pkg_mgr":          "distribution",
		"!all mounts":           "distribution user hardware env",
		"all !hardware !env":    "distribution user network virtual",
		"all !min !mounts !zz":  "distribution user hardware network virtual",
		"!all !virtual virtual": "distribution user virtual env",
	} {
		chosen, err := choose(subsets(), strings.Fields(terms))
		got := slices.DeleteFunc(strings.Fields("distribution user hardware network virtual env"), func(name string) bool {
			return !slices.ContainsFunc(chosen, func(s subset) bool { return s.name == name })
		})
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, %v; want %s", terms, got, err, want)
		}
	}
	for _, term := range []string{"zz", "Hardware"} {
		if _, err := choose(subsets(), []string{term}); err == nil || !strings.Contains(err.Error(), term) {
			t.Errorf("%s: got %v", term, err)
		}
	}
}

func TestFilter(t *testing.T) {
	all := abi.DictOf("ansible_distribution", 1, "ansible_distribution_version", 2, "ansible_eth0", 3, "module_setup", true)
	got := filter(all, []string{"dist*ion", "ansible_eth[0-2]"})
	if len(got) != 3 || got.At("module_setup") != nil {
		t.Errorf("got %v", got)
	}
}

const addressLines = `1: lo    inet 127.0.0.1/8 scope host lo\       valid_lft forever
2: br-lan    inet 10.1.2.3/20 brd 10.1.15.255 scope global dynamic br-lan\       valid_lft 9sec
2: br-lan    inet 10.1.2.4/20 scope global secondary br-lan:1\       valid_lft forever
3: tun0    inet 10.8.0.6 peer 10.8.0.5/32 scope global tun0\       valid_lft forever
2: br-lan    inet6 fe80::1/64 scope link \       valid_lft forever
local 10.1.2.3 dev br-lan table local proto kernel scope host src 10.1.2.3
8.8.8.8 via 10.1.0.1 dev br-lan src 10.1.2.3 uid 0 \    cache
`

func TestFind(t *testing.T) {
	type pairs = map[string]string
	cpu := func(n, socket string) string {
		return "processor\t: " + n + "\nvendor_id\t: V\nmodel name\t: M\nphysical id\t: " + socket + "\nsiblings\t: 2\ncpu cores\t: 1\n\n"
	}
	for name, tc := range map[string]struct{ seen, want pairs }{
		"name from the resolver": {
			pairs{"names": "127.0.1.1       web1 web1.example.org\n", "elf": "\x7fELF\x01"},
			pairs{"fqdn": `"web1.example.org"`, "domain": `"example.org"`, "kernel_version": `"#1 SMP Debian"`, "userspace_architecture": `"i386"`}},
		"nothing to read": {
			nil, pairs{"fqdn": `"web1"`, "python": "null", "lsb": "{}", "mounts": "[]", "pkg_mgr": `"unknown"`, "virtualization_type": `"NA"`,
				"selinux_python_present": "false"}},
		"pypy": {
			pairs{"python": "/opt/pypy\nPython 3.9.16 (7.3.11, Feb 1 2023)\n[PyPy 7.3.11 with GCC 12.2.0]\n"}, pairs{"python.type": `"pypy"`, "python_version": `"3.9.16"`}},
		"dnf 5 beside dnf 4": {
			pairs{"/etc/os-release": "NAME=Fedora\nID=fedora\n", "/etc/redhat-release": "Fedora release 40 (Forty)\n",
				"/usr/bin/dnf": "-> dnf-3", "/usr/bin/dnf5": ""}, pairs{"pkg_mgr": `"dnf"`}},
		"paravirtual Xen": {
			pairs{"/proc/cpuinfo": cpu("0", "0") + cpu("1", "0") + "flags\t: fpu\n", "/sys/hypervisor/type": "xen\n"},
			pairs{"processor_count": "2", "processor_threads_per_core": "1", "processor_vcpus": "2"}},
		"the kernel's order": {
			pairs{"ip": addressLines, "/sys/class/net/br-lan/mtu": "1", "/sys/class/net/tun0/mtu": "1", "/sys/class/net/lo/mtu": "1",
				"order": "/sys/class/net/tun0\n/sys/class/net/br-lan\n/sys/class/net/lo\n"},
			pairs{"interfaces": `["tun0","br-lan","br-lan_1","lo"]`, "all_ipv4_addresses": `["10.8.0.6","10.1.2.3","10.1.2.4"]`}},
		"older ethtool": {
			pairs{"ip": addressLines, "/sys/class/net/lo/mtu": "1", "features lo": "Features for lo:\ntx-checksumming: on\n\ttx-checksum-ipv4: off [fixed]\n",
				"stamps lo": "Capabilities:\n\tsoftware-receive (SOF_TIMESTAMPING_RX_SOFTWARE)\nPTP Hardware Clock: 0\n"},
			pairs{"lo.features": `{"tx_checksum_ipv4":"off [fixed]","tx_checksumming":"on"}`, "lo.timestamping": `["rx_software"]`, "lo.phc_index": "0"}},
		"python candidate": {
			pairs{"python": "/usr/bin/python3\nPython 3.13.0rc2\n"}, pairs{"python.version_info": `[3,13,0,"candidate",2]`}},
		"second name for root": {
			pairs{"env": "USER=toor\x00A=b\nc\x00", "id": "uid=0(root) gid=0(root) euid=7(lp) groups=0(root)\n", "passwd": "root:x:0:0::/root:/bin/sh\ntoor:x:0:0:T:/t:/bin/zsh\n"},
			pairs{"user_dir": `"/t"`, "effective_user_id": "7", "env.A": `"b\nc"`}},
		"winter in Newfoundland": {
			pairs{"date": "1767227400 -0330 NST %N\n1 -0330 NST\n2 -0230 NDT\n"},
			pairs{"date_time.iso8601": `"2026-01-01T00:30:00Z"`, "date_time.iso8601_basic_short": `"20251231T210000"`,
				"date_time.weeknumber": `"52"`, "date_time.tz_dst": `"NDT"`}},
		"two sockets with threads": {
			pairs{"/proc/cpuinfo": cpu("0", "0") + cpu("1", "0") + cpu("2", "1") + cpu("3", "1"), "/proc/self/status": "Cpus_allowed_list:\t0-1,3\n"},
			pairs{"processor_count": "2", "processor_cores": "1", "processor_threads_per_core": "2", "processor_vcpus": "4", "processor_nproc": "3"}},
		"arm": {
			pairs{"/proc/cpuinfo": "processor\t: 0\nBogoMIPS\t: 50\n\nprocessor\t: 1\n"}, pairs{"processor_count": "2", "processor_vcpus": "2"}},
		"a mount that answers and one that does not": {
			pairs{"/proc/mounts": "/dev/mapper/v /my\\040disk xfs rw 0 0\ntmpfs /run tmpfs rw 0 0\nnas:/x /nas nfs4 rw 0 0\n",
				"statfs": "512 10 4 8 2 512 /my disk\n", "hung": "yes", "/dev/mapper/v": "-> ../dm-0", "/dev/disk/by-uuid/ab-12": "-> ../../dm-0"},
			pairs{"mounts": `[{"block_available":4,"block_size":512,"block_total":10,"block_used":6,"device":"/dev/mapper/v","dump":0,"fstype":"xfs",` +
				`"inode_available":2,"inode_total":8,"inode_used":6,"mount":"/my disk","options":"rw","passno":0,"size_available":2048,"size_total":5120,"uuid":"ab-12"},` +
				`{"device":"nas:/x","dump":0,"fstype":"nfs4","mount":"/nas","note":"Could not get extra information due to timeout",` +
				`"options":"rw","passno":0,"uuid":"N/A"}]`}},
		"partitions and LVM": {
			pairs{"/sys/block/sda/size": "4194304", "/sys/block/sda/sda1/start": "2048", "/sys/block/sda/sda1/size": "3072",
				"/sys/class/block/sda1/holders/dm-0": "", "/sys/block/dm-0/dm/name": "vg-root", "lvs": "  root,1.00,vg\n", "vgs": "  vg,2.00,1.00,1,1\n", "lvm": "complete"},
			pairs{"devices.sda.size": `"2.00 GB"`, "devices.sda.partitions.sda1.size": `"1.50 MB"`,
				"devices.sda.partitions.sda1.holders": `["vg-root"]`, "lvm.lvs": `{"root":{"size_g":"1.00","vg":"vg"}}`}},
		"bridge, alias and tunnel": {
			pairs{"ip": addressLines, "/sys/class/net/br-lan/mtu": "1500", "/sys/class/net/br-lan/address": "02:00:00:00:00:01",
				"/sys/class/net/br-lan/bridge/stp_state": "0", "/sys/class/net/br-lan/brif/eth0": ""},
			pairs{"default_ipv4": `{"address":"10.1.2.3","alias":"br-lan","broadcast":"10.1.15.255","gateway":"10.1.0.1","interface":"br-lan",` +
				`"macaddress":"02:00:00:00:00:01","mtu":1500,"netmask":"255.255.240.0","network":"10.1.0.0","prefix":"20","type":"bridge"}`,
				"default_ipv6": "{}", "all_ipv4_addresses": `["10.1.2.3","10.1.2.4","10.8.0.6"]`, "br_lan.interfaces": `["eth0"]`,
				"br_lan_1.ipv4_secondaries": `[{"address":"10.1.2.4","broadcast":"","netmask":"255.255.240.0","network":"10.1.0.0","prefix":"20"}]`,
				"tun0.ipv4.prefix":          `"32"`, "locally_reachable_ips.ipv4": `["10.1.2.3"]`}},
		"podman on EC2": {
			pairs{"container": "container=podman\x00", dmi + "sys_vendor": "Amazon EC2\n"},
			pairs{"virtualization_type": `"podman"`, "virtualization_tech_guest": `["container","kvm","podman"]`}},
		"selinux": {
			pairs{"/sys/fs/selinux/enforce": "0", "/sys/fs/selinux/policyvers": "33", "/etc/selinux/config": "# SELINUX= can\nSELINUX=enforcing\nSELINUXTYPE=mls\n"},
			pairs{"selinux": `{"config_mode":"enforcing","mode":"permissive","policyvers":33,"status":"enabled","type":"mls"}`}},
		"alpine": {
			pairs{"/proc/1/comm": "init\n", "/sbin/openrc": "", "/sbin/apk": ""}, pairs{"service_mgr": `"openrc"`, "pkg_mgr": `"apk"`}},
		"container with systemd installed": {
			pairs{"/proc/1/comm": "bash\n", "/bin/systemctl": "", "/sbin/init": "-> /lib/systemd/systemd"}, pairs{"service_mgr": `"systemd"`}},
		"kernel parameters and resolver": {
			pairs{"/proc/cmdline": `ro console=a console=b x="1 2"`, "/etc/resolv.conf": "# c\nnameserver 192.0.2.1\nsearch a b\noptions ndots:2 rotate\n"},
			pairs{"cmdline.console": `"b"`, "proc_cmdline": `{"console":["a","b"],"ro":true,"x":"\"1 2\""}`,
				"dns": `{"nameservers":["192.0.2.1"],"options":{"ndots":"2","rotate":true},"search":["a","b"]}`}},
	} {
		f := collect(subsets(), seen(tc.seen))
		for path, want := range tc.want {
			if got := fact(f, path); got != want {
				t.Errorf("%s: %s is %s, want %s", name, path, got, want)
			}
		}
	}
}

func TestParseINI(t *testing.T) {
	for text, want := range map[string]string{
		"": "{}",
		"[DEFAULT]\nd=1\n[Main]\n# no\nKey = a=b\nlong: one\n  two\n[empty]\n": `{"Main":{"d":"1","key":"a=b","long":"one\ntwo"},"empty":{"d":"1"}}`,
		"key=outside\n":     "",
		"[a]\njust words\n": "",
	} {
		sections, ok := parseINI(text)
		if got, _ := json.Marshal(plain(sections)); ok != (want != "") || ok && string(got) != want {
			t.Errorf("%q: got %s, %v", text, got, ok)
		}
	}
}

// probe runs the whole script in a userland, as a user.
func probe(t *testing.T, userland string, user uint32) facts {
	t.Helper()
	path, shell := testenv.Userland(t, userland)
	cmd := exec.Command(shell, "-c", script(subsets(), 1, "", ""))
	cmd.Env, cmd.Dir = []string{"PATH=" + path, "TZ=Europe/Berlin"}, "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
	output, _ := cmd.Output()
	m, complete := observe(string(output))
	if !complete {
		t.Fatalf("%s stopped early:\n%s", shell, output)
	}
	return collect(subsets(), m)
}

func TestEveryUserlandFindsTheSame(t *testing.T) {
	t.Parallel()
	if !testenv.Throwaway(t) { // where no name server is asked
		return
	}
	for _, user := range []uint32{0, 65534} {
		usual := probe(t, "gnu", user)
		for _, userland := range testenv.Userlands[1:] {
			other := probe(t, userland, user)
			for name := range strings.FieldsSeq(`distribution distribution_version fqdn kernel_version userspace_bits user_id user_dir user_uid
				env.TZ date_time.tz date_time.tz_dst date_time.tz_offset processor_vcpus memtotal_mb device_links interfaces default_ipv4
				default_ipv6 all_ipv4_addresses lo.ipv4 lo.mtu locally_reachable_ips service_mgr pkg_mgr virtualization_type cmdline is_chroot`) {
				if got, want := fact(other, name), fact(usual, name); got == "null" || got != want {
					t.Errorf("%s as user %d: %s finds %s, GNU %s", name, user, userland, got, want)
				}
			}
			if got, want := strings.Count(fact(other, "mounts"), "size_total"), strings.Count(fact(usual, "mounts"), "size_total"); got != want {
				t.Errorf("%s measures %d mounts, GNU %d", userland, got, want)
			}
		}
	}
}

func TestFilesAfterAnUnreadableOne(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// This head gives up as uutils' 0.12 does, at a folder or at a missing file.
	head := "#!/bin/sh\nshift 2\nfor p; do [ -e \"$p\" ] || exit; printf \"$nl==> %s <==\\n\" \"$p\"; nl='\\n'; /bin/cat \"$p\" || exit; done\n"
	for name, text := range map[string]string{"head": head, "a": "1\n", "b": "2", "c": "3\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{dir, "/usr/bin:/bin"} {
		cmd := exec.Command("/bin/sh", "-c", prelude+`section files; files $0/no $0/a $0 $0/b $0/no $0/no`+strings.Repeat(" /dev/zero/x", 3)+
			strings.Repeat(" $0/a", 2000*strings.Count(path, ":"))+" $0/c $0", dir)
		cmd.Env = []string{"PATH=" + path}
		output, _ := cmd.Output()
		if m, _ := observe(string(output)); m.value(dir+"/a")+m.value(dir+"/b")+m.value(dir+"/c") != "123" {
			t.Errorf("with the head in %s, got %.500q", path, output)
		}
	}
}

func TestALongFileIsReadWhole(t *testing.T) {
	t.Parallel()
	file, want := filepath.Join(t.TempDir(), "long"), strings.Repeat("x\n", 1_000_000)+"last"
	if err := os.WriteFile(file, []byte(want), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, userland := range testenv.Userlands {
		path, shell := testenv.Userland(t, userland)
		cmd := exec.Command(shell, "-c", prelude+`section files; files "$0"`, file)
		cmd.Env = []string{"PATH=" + path}
		output, err := cmd.Output()
		if m, _ := observe(string(output)); err != nil || m.value(file) != want {
			t.Errorf("%s: got %d bytes of %d, %v", userland, len(m.value(file)), len(want), err)
		}
	}
}

func TestAProgramThatNeverAnswersIsNamed(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "timeout", "apt-get install coreutils")
	// The wait is a multiple of the time-out, so this one stands in for its end.
	script := prelude + "timeout() { cat; return $status; }; status=1; patiently failing false; status=124; patiently LVM true"
	output, _ := exec.Command("/bin/sh", "-c", script).Output()
	if m, _ := observe(string(output)); m.output("stuck") != "LVM\n" {
		t.Errorf("got %q", output)
	}
}

func TestHungMountCostsOnlyItself(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "timeout", "apt-get install coreutils")
	dir := t.TempDir()
	// This stat never comes back from /hung, and ignores the usual signal.
	stat := "#!/bin/sh\ntrap '' TERM\nshift 3\ncase $* in */hung*) exec sleep 600;; esac\nfor p; do echo \"512 10 4 8 2 $p\"; done\n"
	table := "nas:/x /hung nfs4 rw 0 0\n/dev/sda1 /my\\0401 ext4 rw 0 0\n"
	for name, text := range map[string]string{"stat": stat, "mounts": table} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("/bin/sh", "-c", prelude+"d_timeout=2\n"+strings.ReplaceAll(mountScript, "/proc/mounts", dir+"/mounts"))
	cmd.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
	output, _ := cmd.Output()
	if m, _ := observe(string(output)); m.output("statfs") != "512 10 4 8 2 /my 1\n" || m.output("hung") == "" {
		t.Errorf("got %q", output)
	}
}
