package service

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type serviceFacts struct{}

func (serviceFacts) Declare(s *sdk.Spec) {
	s.Doc("Sets the fact services to the state of each service of systemd, OpenRC and the SysV scripts. chkconfig is untried.")
	s.CheckMode()
	s.Returns("ansible_facts", "Under services, each one's name, state and source, its status at boot where that is known, and for OpenRC its runlevels.")
}

// listServices prints listings, each after a form feed and a line with its name. The two
// slow ones, of the scripts and of the unit files, are made at the same time. A unit file
// that is not loaded is inactive unless it is an alias, so only links are asked about.
// Without a pattern, systemd would work out the state of every other kind of unit too.
const listServices = debianScripts + `exec </dev/null; set -f
has() { command -v "$1" >/dev/null; }
begin() { printf '\f%s\n' "$1"; }
scripts() {
	if has chkconfig; then
		begin chkconfig
		chkconfig --list | while read -r name levels; do
			case $levels in 0:*) service "$name" status </dev/null >/dev/null 2>&1; echo "$name $? $levels" ;; esac
		done
	elif has rc-status; then begin rc-status; rc-status --servicelist --nocolor; begin rc-update; rc-update show
	elif has service; then begin service; if redirected; then status_all; else service --status-all; fi
	fi 2>/dev/null
}
units() {
	[ -e /run/systemd/system ] && has systemctl || return 0
	begin units; systemctl list-units --type service --all --plain --full --no-legend || return
	files=$(systemctl list-unit-files --type service --all --full --no-legend '*.service') || return
	begin files; printf '%s\n' "$files"
	for word in $files; do
		case $word in *@.service) ;; *.service)
			for folder in /etc /run /usr/local/lib /usr/lib /lib; do
				file=$folder/systemd/system/$word
				[ -L "$file" ] && [ -f "$file" ] && set -- "$@" "$word" && break
			done
		esac
	done
	[ $# = 0 ] || { begin links; printf '%s\n' "$@"; begin states; systemctl show --property ActiveState -- "$@"; }
}
scripts | {
	said=$(units </dev/null); status=$?; listed=$(cat)
	case $listed in *"$(begin reloaded)") said=$(units </dev/null); status=$? ;; esac
	printf '%s\n' "$listed" "$said"; exit $status
}`

// debianScripts defines status_all, which prints what Debian's "service --status-all" would.
//
// There, most scripts read init-functions, which runs systemctl four times to tell a status.
// Three of those questions are put once for all scripts, and a function of that name answers
// them. Such scripts run side by side. Any other may look for its process by name, and so runs alone.
// One that has no unit yet may make systemd reload, after which the units must be listed again.
const debianScripts = `redirected() { [ -d /run/systemd/system ] && [ -e /lib/lsb/init-functions.d/40-systemd ]; }
report() {
	name=$1; shift
	said=$(env -i LANG="$LANG" LANGUAGE="$LANGUAGE" LC_CTYPE="$LC_CTYPE" LC_MESSAGES="$LC_MESSAGES" LC_ALL="$LC_ALL" \
		PATH="$PATH" TERM="$TERM" "$@" "/etc/init.d/$name" status 2>&1)
	case $?:$said in *[Uu][Ss][Aa][Gg][Ee]:*) ;; 0:?*) echo " [ + ]  $name" ;; *) echo " [ - ]  $name" ;; esac
}
status_all() (
	cd /etc/init.d || exit
	set +f; set --; units= reloaded= nl='
'
	for name in *; do
		case $name in skeleton|README|*.dpkg-dist|*.dpkg-old|rc|rcS|single|reboot|bootclean.sh|functions|halt|killall|linuxconf|kudzu) continue ;; esac
		[ -x "$name" ] && set -- "$@" "$name" && units="$units ${name%.sh}.service"
	done
	set -f; [ $# -gt 0 ] || exit
	known=$nl$(systemctl show --property Id,LoadState,CanReload -- $units)
	users=$nl$(grep -l '^[^#]*\. /lib/lsb/init-functions' -- "$@")$nl
	systemctl --quiet is-system-running; running=$?
	for name; do
		shift
		unit=${name%.sh}.service shell= reload=
		read -r line <"$name"
		case ${line#'#!'} in /bin/sh|' /bin/sh'|'/bin/sh -e'|/bin/bash|' /bin/bash') shell=${line#'#!'} ;; esac
		for answer in yes no; do
			case $known in *"${nl}Id=$unit${nl}LoadState=loaded${nl}CanReload=$answer"*) reload=$answer ;; esac
		done
		case $unit in *[!A-Za-z0-9_.-]*) shell= ;; esac
		case $users in *"$nl$name$nl"*) ;; *) shell= ;; esac
		case $known in *"${nl}Id=$unit${nl}LoadState=not-found"*) reloaded=1 ;; esac
		[ "$shell" ] && [ "$reload" ] || { set -- "$@" "$name"; continue; }
		report "$name" $shell -c "systemctl() { case \$* in '-p LoadState --value show $unit') echo loaded ;;
			'-p CanReload --value show $unit') echo $reload ;; '--quiet is-system-running') return $running ;;
			*) command systemctl \"\$@\" ;; esac; }; . \"\$0\"" &
	done
	wait
	for name; do report "$name"; done
	[ -z "$reloaded" ] || begin reloaded
)
`

func (serviceFacts) Run(h *sdk.Host, r *sdk.Result) error {
	list := tool.Scratch(tool.Script(listServices))
	if err := h.Do(list); err != nil {
		return err
	}
	if err := tool.Failure("systemd's services are left out", list); err != nil {
		r.Warn("%s", err.Error())
	}
	if services := parseServices(list.Stdout); len(services) > 0 {
		r.Fact("services", services)
	} else {
		r.Skip("Failed to find any services. This can be due to privileges or some other configuration issue.")
	}
	return nil
}

type listed struct {
	state, status, source string
	runlevels             []string
}

// listings holds the words of each line, by listing.
type listings map[string][][]string

// rows returns the lines of a listing that have at least so many words.
func (l listings) rows(name string, least int) [][]string {
	return slices.DeleteFunc(l[name], func(words []string) bool { return len(words) < least })
}

func parseServices(output string) abi.Dict {
	all := listings{}
	for listing := range strings.SplitSeq(output, "\f") {
		name, text, _ := strings.Cut(listing, "\n")
		for _, line := range tool.Lines(text) {
			all[name] = append(all[name], strings.Fields(line))
		}
	}
	found := all.scripts()
	maps.Copy(found, all.units())
	var services abi.Dict
	for _, name := range slices.Sorted(maps.Keys(found)) {
		one := found[name]
		s := abi.DictOf("name", name, "state", one.state, "source", one.source)
		if one.status != "" {
			s.Set("status", one.status)
		}
		if len(one.runlevels) > 0 {
			s.Set("runlevels", one.runlevels)
		} else if one.source == "openrc" {
			s.Set("runlevels", nil)
		}
		services = append(services, abi.Pair{Key: name, Value: s})
	}
	return services
}

func (l listings) scripts() map[string]listed {
	found := map[string]listed{}
	for _, w := range l.rows("service", 4) { // [ + ] cron
		if w[0] == "[" && (w[1] == "+" || w[1] == "-") {
			found[strings.Join(w[3:], " ")] = listed{state: either(w[1] == "+", "running", "stopped"), source: "sysv"}
		}
	}
	for _, w := range l.rows("chkconfig", 3) { // crond STATUS 0:off 1:off 2:on 3:on
		found[w[0]] = listed{state: either(w[1] == "0", "running", "stopped"), status: either(slices.Contains(w, "3:on"), "enabled", "disabled"), source: "sysv"}
	}
	for _, w := range l.rows("rc-status", 4) { // sshd [ started ]
		found[w[0]] = listed{state: w[2], status: "disabled", source: "openrc"}
	}
	for _, w := range l.rows("rc-update", 3) { // sshd | default
		if s, ok := found[w[0]]; ok {
			found[w[0]] = listed{s.state, "enabled", s.source, w[2:]}
		}
	}
	return found
}

func (l listings) units() map[string]listed {
	troubled := func(word string) bool { return word == "not-found" || word == "masked" || word == "failed" }
	found, linked := map[string]listed{}, map[string]string{}
	for _, w := range l.rows("units", 4) { // cron.service loaded active running
		found[w[0]] = listed{state: either(w[3] == "running", "running", "stopped"), status: either(troubled(w[1]), w[1], w[2]), source: "systemd"}
	}
	if links, states := l.rows("links", 1), l.rows("states", 1); len(links) == len(states) {
		for i, link := range links {
			linked[link[0]] = strings.TrimPrefix(states[i][0], "ActiveState=")
		}
	}
	for _, w := range l.rows("files", 2) { // cron.service enabled
		s, loaded := found[w[0]]
		if !loaded {
			s = listed{state: cmp.Or(linked[w[0]], either(strings.Contains(w[0], "@."), "unknown", "inactive")), source: "systemd"}
		}
		if !troubled(s.status) {
			s.status = w[1]
		}
		found[w[0]] = s
	}
	return found
}
