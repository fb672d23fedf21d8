package store

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/sdk/abi"
)

// A claim reports whether a module may have a name although a built-in has it too.
type claim func(kind abi.Kind, name string) bool

// pinnedAs lets a module keep the names in its pin, since the project had those first.
func pinnedAs(plugins []lockfile.Plugin) claim {
	return func(kind abi.Kind, name string) bool {
		return slices.ContainsFunc(plugins, func(p lockfile.Plugin) bool {
			return p.Kind == kind && slices.ContainsFunc(p.Names, func(full string) bool { return full == name || abi.ShortName(full) == name })
		})
	}
}

// asFile is the claim of a module that is used straight from its file. Nothing records
// since when, so beside its pin's names it may have any that was once free.
func asFile(pinned []lockfile.Plugin) claim {
	return func(kind abi.Kind, name string) bool {
		names, listed := neverFree[kind]
		return pinnedAs(pinned)(kind, name) || listed && !slices.Contains(strings.Fields(names), abi.ShortName(name))
	}
}

// neverFree has the short names that were built in when their kind was first released, so a
// row never grows. In a kind without a row, no built-in's name was ever free.
var neverFree = map[abi.Kind]string{
	abi.Action: `add_host alternatives apk apt apt_key apt_repository assemble assert async_status authorized_key blockinfile command
		copy cron deb822_repository debconf debug dnf dnf5 dpkg_selections fail fetch file find gather_facts get_url getent git
		group group_by hostname import_playbook import_role import_tasks include_role include_tasks include_vars ini_file
		known_hosts lineinfile locale_gen meta modprobe mount package package_facts pause ping pip raw reboot replace script
		service service_facts set_fact set_stats setup shell slurp stat synchronize sysctl systemd systemd_service tempfile
		template timezone unarchive uri user validate_argument_spec wait_for wait_for_connection win_command win_copy win_file
		win_ping win_powershell win_service win_shell win_stat win_template yum yum_repository`,
	abi.Strategy:   `free host_pinned linear`,
	abi.Connection: `docker local openssh paramiko paramiko_ssh podman psrp smart ssh winrm`,
	abi.Filter: `abs attr b64decode b64encode basename batch bool capitalize center checksum cidr_merge combinations combine comment
		commonpath count d default dict2items dictsort difference dirname e escape expanduser expandvars extract fileglob
		filesizeformat first flatten float forceescape format from_json from_yaml from_yaml_all groupby hash human_readable
		human_to_bytes indent int intersect ip4_hex ipaddr ipmath ipsubnet ipv4 ipv6 ipwrap items items2dict join json_query
		last length list log lower mandatory map max md5 min network_in_network network_in_usable next_nth_usable normpath
		nthhost password_hash path_join permutations pow pprint previous_nth_usable product quote random realpath
		reduce_on_network regex_escape regex_findall regex_replace regex_search reject rejectattr rekey_on_member relpath
		replace reverse root round safe select selectattr sha1 shuffle slice sort split splitext strftime string striptags
		subelements sum symmetric_difference ternary title to_datetime to_json to_nice_json to_nice_yaml to_uuid to_yaml tojson
		trim truncate type_debug union unique unvault upper urldecode urlencode urlize urlsplit vault win_basename win_dirname
		win_splitdrive wordcount wordwrap xmlattr zip zip_longest`,
}
