package ufw

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// knownVersion is the ufw whose files and output this package is tested against.
const knownVersion = "0.36.2"

// stampFile holds a digest of the files and of the kernel's rules, as they were when a
// task last had ufw load the one into the other. ufw's commands enable, logging and
// default load the files even if their setting is right, and so put an edit into effect
// or mend the kernel's rules. While the digest holds, there is nothing of that to do.
const stampFile = "/run/drover-ufw"

// A load is how much of its files ufw is known to have put into the kernel.
type load int

const (
	nothing load = iota
	logRules
	everything
)

// survey prints the paths of ufw and grep, the kernel's rules, and then each line that
// counts of ufw's files, after its file's name. It is the same for every task.
const survey = `ufw=$(command -v ufw) && echo "$ufw" && command -v grep || exit
for program in iptables ip6tables; do "${ufw%/*}/$program" -S && echo "read $program"; done 2>/dev/null
for hook in /etc/ufw/*.init; do [ -x "$hook" ] && echo hook; done
grep -as '^version = ' "$ufw"
grep -asv -e '^$' -e '^#$' -e '^# ' /etc/default/ufw /etc/ufw/*.conf /etc/ufw/*.rules /lib/ufw/user*.rules /var/lib/ufw/user*.rules \
	/proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv6/conf/default/forwarding /proc/sys/net/ipv6/conf/all/forwarding ` + stampFile + `
exit 0`

// A firewall is ufw as it was found.
type firewall struct {
	ufw, grep string
	status    string      // as "ufw status verbose" prints it
	tuples    [2][]string // the lines that describe the rules, for IPv4 and IPv6
	settings  map[string]string

	// known says that all was understood, so that the fields below can be relied on.
	known          bool
	rules          []rule
	ipv6, forwards bool
	lastRules      string // the text of after.rules and after6.rules
	hooks          bool   // a script runs at each start, to unknown effect
	digest         string
	loaded         load
}

// parseFirewall reads what [survey] printed. Unless the result is known, it has no status.
func parseFirewall(text string) *firewall {
	f := &firewall{settings: map[string]string{}}
	text, stamp, _ := strings.Cut(text, stampFile+":")
	f.digest = sdk.SHA1(text)
	f.ufw, text, _ = strings.Cut(text, "\n")
	f.grep, text, _ = strings.Cut(text, "\n")

	seen := map[string]bool{} // files, and lines that belong to none
	forwards6 := false
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if !strings.HasPrefix(line, "/") {
			seen[line] = true
			continue
		}
		file, line, _ := strings.Cut(line, ":")
		seen[file] = true
		switch {
		case strings.HasPrefix(line, tupleMark) && strings.HasSuffix(file, "/user.rules"):
			f.tuples[0] = append(f.tuples[0], line)
		case strings.HasPrefix(line, tupleMark) && strings.HasSuffix(file, "/user6.rules"):
			f.tuples[1] = append(f.tuples[1], line)
		case file == "/etc/default/ufw", file == "/etc/ufw/ufw.conf":
			f.set(line)
		case strings.HasPrefix(file, "/etc/ufw/after"):
			f.lastRules += line + "\n"
		case strings.HasPrefix(file, "/proc/sys/net/ipv4/"):
			f.forwards = line == "1"
		case strings.HasPrefix(file, "/proc/sys/net/ipv6/"):
			forwards6 = forwards6 || line == "1"
		}
	}
	f.ipv6 = f.settings["ipv6"] == "yes" && seen["/proc/sys/net/ipv6/conf/all/forwarding"]
	f.forwards, f.hooks = f.forwards || f.ipv6 && forwards6, seen["hook"]

	running, usual := f.recognise(seen)
	if f.known = usual && f.parseRules(); !f.known {
		return f
	}
	if f.status = "Status: inactive"; running {
		f.status = f.describe()
	}
	for _, loaded := range []load{logRules, everything} {
		if f.stampable() && strings.TrimSpace(stamp) == f.stamp(loaded) {
			f.loaded = loaded
		}
	}
	return f
}

// set takes a line of a settings file, if ufw would.
func (f *firewall) set(line string) {
	name, value, _ := strings.Cut(strings.ToLower(line), "=")
	if first := strings.TrimPrefix(value, `"`); first != "" && strings.Trim(name+first[:1], letters+digits+"_") == "" {
		value, _, _ = strings.Cut(strings.TrimSpace(value), "=")
		f.settings[name] = strings.Trim(value, `"'`)
	}
}

// recognise tells whether the kernel has ufw's chains, and whether all is as in a usual
// installation of the known version, either running or not.
func (f *firewall) recognise(seen map[string]bool) (running, usual bool) {
	needed := []string{`version = "` + knownVersion + `"`, "read iptables", "/proc/sys/net/ipv4/ip_forward"}
	for _, name := range []string{"before", "before6", "user", "user6", "after", "after6"} {
		needed = append(needed, "/etc/ufw/"+name+".rules")
	}
	if running = seen["-N ufw-user-input"]; running {
		needed = append(needed, "-N ufw-user-output", "-N ufw-user-forward")
		if f.ipv6 {
			needed = append(needed, "-N ufw6-user-input", "-N ufw6-user-output", "-N ufw6-user-forward")
		}
	}
	elsewhere := []string{"/lib/ufw/user.rules", "/lib/ufw/user6.rules", "/var/lib/ufw/user.rules", "/var/lib/ufw/user6.rules"}
	return running, !slices.ContainsFunc(needed, func(name string) bool { return !seen[name] }) &&
		!slices.ContainsFunc(elsewhere, func(name string) bool { return seen[name] }) &&
		f.policy("incoming") != "" && f.policy("outgoing") != "" && f.policy("routed") != "" &&
		f.settings["default_application_policy"] != "" &&
		slices.Contains([]string{"off", "low", "medium", "high", "full"}, f.settings["loglevel"])
}

func (f *firewall) parseRules() bool {
	for family, tuples := range f.tuples {
		if family == 1 && !f.ipv6 {
			break
		}
		for _, tuple := range tuples {
			r, ok := parseRule(tuple, family == 1)
			if !ok {
				return false
			}
			f.rules = append(f.rules, r)
		}
	}
	return true
}

func (f *firewall) enabled() bool { return f.settings["enabled"] == "yes" }

func (f *firewall) active() bool { return f.line("Status: ") == "Status: active" }

func (f *firewall) stampable() bool { return f.known && f.active() && f.enabled() && !f.hooks }

func (f *firewall) stamp(loaded load) string { return sdk.Sprintf("%s %d", f.digest, int(loaded)) }

// line returns the line of the status that begins with prefix, or "".
func (f *firewall) line(prefix string) string {
	for line := range strings.Lines(f.status) {
		if strings.HasPrefix(line, prefix) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

var (
	chains   = map[string]string{"incoming": "input", "outgoing": "output", "routed": "forward", "profiles": "application"}
	policies = map[string]string{"accept": "allow", "drop": "deny", "reject": "reject"}
)

// policy returns the default for a direction as a task names it, or "" if it is not valid.
func (f *firewall) policy(direction string) string {
	return policies[f.settings["default_"+chains[direction]+"_policy"]]
}

// describe returns what "ufw status verbose" prints of a running firewall.
func (f *firewall) describe() string {
	logging, routed := "off", "disabled"
	if level := f.settings["loglevel"]; level != "off" {
		logging = "on (" + level + ")"
	}
	if f.forwards {
		routed = f.policy("routed")
	}
	text := sdk.Sprintf("Status: active\nLogging: %s\nDefault: %s (incoming), %s (outgoing), %s (routed)\nNew profiles: %s",
		logging, f.policy("incoming"), f.policy("outgoing"), routed, cmp.Or(f.policy("profiles"), "skip"))
	if len(f.rules) == 0 {
		return text
	}
	text += "\n\n" + pad("To", 26) + " " + pad("Action", 12) + "From\n" + pad("--", 26) + " " + pad("------", 12) + "----\n"
	rows := map[string][]string{}
	for _, r := range f.rules {
		rows[r.way()] = append(rows[r.way()], r.row())
	}
	for _, way := range []string{"IN", "OUT", "FWD"} {
		if way != "IN" && rows["IN"] != nil && rows[way] != nil {
			text += "\n"
		}
		text += strings.Join(rows[way], "")
	}
	return strings.TrimSpace(text)
}

// differsFrom reports whether a dry run would write other rules than f has. It prints
// each file that it would write, and nothing for a rule that it skips.
func (f *firewall) differsFrom(dryRun string) bool {
	for _, file := range strings.Split(dryRun, "*filter\n")[1:] {
		have := f.tuples[0]
		if strings.HasPrefix(file, ":ufw6-") {
			have = f.tuples[1]
		}
		would := slices.DeleteFunc(strings.Split(file, "\n"), func(line string) bool { return !strings.HasPrefix(line, tupleMark) })
		if !slices.Equal(have, would) {
			return true
		}
	}
	return false
}
