package lookup

import (
	"maps"
	"slices"
	"sync"

	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/sdk/abi"
)

// Declarations describes the built-in lookups, in order of name.
var Declarations = sync.OnceValue(func() (all []abi.Declaration) {
	defined := definitions()
	for _, name := range slices.Sorted(maps.Keys(defined)) {
		d := abi.Declaration{Kind: abi.Lookup, Name: fqcn.InBuiltin(name), Doc: docs[name]}
		for _, option := range defined[name].options {
			arg := abi.Arg{Name: option.Name, Type: abi.TypeRaw, Default: option.Default, Doc: docs[name+"."+option.Name], Refused: refused[name+"."+option.Name]}
			for _, later := range configurable() {
				if name == "url" && later.Name == option.Name {
					arg.Default = later.Default
				}
			}
			d.Args = append(d.Args, arg)
		}
		all = append(all, d)
	}
	return all
})

var refused = map[string]string{
	"config.plugin_name": "drover has no settings of Python plugins.",
	"config.plugin_type": "drover has no settings of Python plugins.",
	"url.ciphers":        "The choice of ciphers is Go's.",
	"url.use_gssapi":     "It has no Kerberos.",
}

// docs has a text for each lookup, and for each option after its lookup's name and a dot.
var docs = map[string]string{
	"config":             "Gives a setting that drover has, by Ansible's name.",
	"config.on_missing":  "What an unknown name gives: `error`, `warn` or `skip`.",
	"config.show_origin": "Also give where it was set.",

	"csvfile":           "Gives a cell from the row with a key.",
	"csvfile.file":      "The file to read.",
	"csvfile.delimiter": "What stands between cells.",
	"csvfile.col":       "The column to give, from 0.",
	"csvfile.keycol":    "The column that has the keys.",
	"csvfile.default":   "The answer if no row has the key.",
	"csvfile.encoding":  "The file's.",

	"dict": "Gives each entry of a dict as a `key` and a `value`.",

	"env":         "Gives one of the controller's environment variables.",
	"env.default": "The answer if it is not set.",

	"file":        "Gives a file's text, decrypted if need be.",
	"file.lstrip": "Drop white space at the start.",
	"file.rstrip": "Drop white space at the end.",

	"fileglob":  "Gives the files that match a pattern, in name order.",
	"flattened": "Gives the items of lists at every depth.",

	"first_found":       "Gives the first file that exists.",
	"first_found.files": "The names to try.",
	"first_found.paths": "The folders to look in.",
	"first_found.skip":  "Give nothing, and no error, if there is none.",

	"indexed_items": "Gives each item after its index.",

	"ini":                "Gives a value from an INI or properties file.",
	"ini.file":           "The file to read.",
	"ini.section":        "The section that has the key.",
	"ini.type":           "`ini` or `properties`.",
	"ini.default":        "The answer if the key is missing.",
	"ini.re":             "The key is a regular expression.",
	"ini.encoding":       "The file's.",
	"ini.case_sensitive": "Keys that differ in letter case are different.",
	"ini.interpolation":  "Replace references such as `%(name)s`.",
	"ini.allow_no_value": "A key may have no value.",
	"ini.allow_none":     "Another name for `allow_no_value`.",

	"inventory_hostnames": "Gives the hosts of a pattern, whatever the limit.",
	"items":               "Gives the items of lists, one level deep.",
	"lines":               "Gives each line that a shell command prints on the controller.",
	"list":                "Gives its terms as they are.",
	"nested":              "Gives every combination of the items of several lists.",

	"password":         "Gives a password that is made once and kept in a file. `/dev/null` keeps none.",
	"password.length":  "Of a new one.",
	"password.chars":   "The characters, or named sets of them, to choose from.",
	"password.encrypt": "Give its hash: `md5_crypt`, `sha256_crypt`, `sha512_crypt` or `bcrypt`.",
	"password.ident":   "The variant of bcrypt.",
	"password.seed":    "Text from which the same password always follows.",

	"pipe":          "Gives what a shell command prints on the controller.",
	"random_choice": "Gives one of its terms.",

	"sequence":        "Gives numbers as text.",
	"sequence.start":  "The first.",
	"sequence.end":    "The last.",
	"sequence.count":  "How many, in place of `end`.",
	"sequence.stride": "From one to the next.",
	"sequence.format": "How to write each.",

	"subelements":              "Pairs each item of a list with each item of one of its members.",
	"subelements.skip_missing": "Pass over an item that lacks the member.",

	"template":                       "Gives a rendered template.",
	"template.template_vars":         "Further variables.",
	"template.convert_data":          "It has no effect.",
	"template.jinja2_native":         "It has no effect.",
	"template.trim_blocks":           "Drop the line end after a statement.",
	"template.lstrip_blocks":         "Drop the indentation before a statement.",
	"template.variable_start_string": "In place of `{{`.",
	"template.variable_end_string":   "In place of `}}`.",
	"template.comment_start_string":  "In place of `{#`.",
	"template.comment_end_string":    "In place of `#}`.",
	"template.block_start_string":    "In place of `{%`.",
	"template.block_end_string":      "In place of `%}`.",

	"together": "Pairs the items of several lists by their position.",
	"unvault":  "Gives a file's whole text, decrypted if need be.",

	"url":                      "Gives the body of an HTTP or HTTPS URL.",
	"url.headers":              "To send.",
	"url.username":             "To log in with.",
	"url.password":             "To log in with.",
	"url.split_lines":          "Give each line by itself.",
	"url.use_proxy":            "Use the environment's proxy.",
	"url.validate_certs":       "Check the server's certificate.",
	"url.ca_path":              "A file of the authorities to trust.",
	"url.follow_redirects":     "Which redirects to follow.",
	"url.force":                "Ask caches not to answer.",
	"url.force_basic_auth":     "Send the password without being asked for it.",
	"url.http_agent":           "The header User-Agent.",
	"url.timeout":              "In seconds.",
	"url.unix_socket":          "Connect there, in place of the URL's host.",
	"url.unredirected_headers": "Those that are not sent on after a redirect.",
	"url.use_netrc":            "Take a password from `~/.netrc`.",

	"varnames": "Gives the names of the variables that match a regular expression.",

	"vars":         "Gives a variable by its name.",
	"vars.default": "The answer if it is not defined.",
}
