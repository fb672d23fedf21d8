package packages

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type yumRepository struct {
	files.Editor
	name, state, file, folder string
	options                   map[string]string
}

func (a *yumRepository) Declare(s *sdk.Spec) {
	s.Doc("Adds or removes a repository in a file of dnf's or yum's. Its section is written whole; the rest of the file is left as it is.")
	s.CheckMode()
	s.String(&a.name, "name", "The repository's id.").Required()
	s.String(&a.state, "state", "Whether it should be there. A file that loses its last section is deleted.").Choices("absent", "present").Default("present")
	s.String(&a.file, "file", "The file's name, without .repo. By default it is the id.")
	s.Path(&a.folder, "reposdir", "The folder of such files.").Default("/etc/yum.repos.d")
	a.Attrs.Declare(s)
	a.options = map[string]string{}
	aliases := map[string]string{"exclude": "excludepkgs", "sslcacert": "ca_cert", "sslclientcert": "client_cert", "sslclientkey": "client_key", "sslverify": "validate_certs"}
	choices := map[string][]any{
		"failovermethod": {"roundrobin", "priority"}, "http_caching": {"all", "packages", "none"}, "ip_resolve": {"4", "6", "IPv4", "IPv6", "whatever"},
		"metadata_expire_filter": {"never", "read-only:past", "read-only:present", "read-only:future"},
	}
	declare := func(names string, one func(name, doc string) (sdk.Arg, string, bool)) {
		for name := range strings.FieldsSeq(names) {
			key := cmp.Or(map[string]string{"description": "name"}[name], name)
			arg, text, given := one(name, "The option "+key+" of dnf.conf(5) or yum.conf(5).")
			if given {
				a.options[key] = text
			}
			if aliases[name] != "" {
				arg.Aliases(aliases[name])
			}
			if choices[name] != nil {
				arg.Choices(choices[name]...)
			}
			if strings.HasSuffix(name, "password") {
				arg.NoLog()
			}
		}
	}
	declare(`description bandwidth cost deltarpm_metadata_percentage deltarpm_percentage failovermethod gpgcakey http_caching include
		ip_resolve metadata_expire metadata_expire_filter metalink mirrorlist mirrorlist_expire password priority proxy proxy_password
		proxy_username retries sslcacert sslclientcert sslclientkey throttle timeout ui_repoid_vars username`,
		func(name, doc string) (sdk.Arg, string, bool) {
			var text sdk.Optional[string]
			arg := sdk.Opt(s.String, &text, name, doc)
			return arg, text.Value, text.Set
		})
	declare(`async countme enabled enablegroups gpgcheck keepalive module_hotfixes protect repo_gpgcheck s3_enabled
		skip_if_unavailable ssl_check_cert_permissions sslverify`,
		func(name, doc string) (sdk.Arg, string, bool) {
			var on sdk.Optional[bool]
			arg := sdk.Opt(s.Bool, &on, name, doc)
			return arg, map[sdk.Optional[bool]]string{{Set: true}: "0", {Value: true, Set: true}: "1"}[on], on.Set
		})
	for _, lists := range [][2]string{{"baseurl gpgkey", "\n"}, {"exclude includepkgs", " "}} {
		declare(lists[0], func(name, doc string) (sdk.Arg, string, bool) {
			var items []string
			arg := s.Strings(&items, name, doc)
			return arg, strings.Join(items, lists[1]), items != nil
		})
	}
	s.Returns("repo", "The repository's id.")
	s.Returns("state", "The state that was asked for.")
}

func (a *yumRepository) Run(h *sdk.Host, r *sdk.Result) error {
	if err := tool.OneLine("name", a.name); err != nil {
		return err
	}
	switch {
	case a.state == "absent":
		a.options = nil
	case a.options["baseurl"]+a.options["metalink"]+a.options["mirrorlist"] == "":
		return sdk.Errorf("state is present but any of the following are missing: baseurl, mirrorlist, metalink")
	case a.options["name"] == "":
		return sdk.Errorf("state is present but all of the following are missing: description")
	}
	r.Set("repo", a.name)
	r.Set("state", a.state)
	folder := abi.Stat{Path: a.folder, Follow: true}
	if err := h.Do(&folder); err != nil {
		return err
	} else if folder.Entry.Kind != abi.Directory {
		return sdk.Errorf("Repo directory '%s' does not exist.", a.folder).Fix("make it, or set reposdir")
	}
	a.OnLink = true
	_, err := a.Edit(h, r, a.folder+"/"+cmp.Or(a.file, a.name)+".repo", func(old files.Text) (files.Text, error) {
		return editRepositories(old, a.name, a.options), nil
	})
	return err
}

// editRepositories gives a section exactly these options, or without any removes it.
func editRepositories(old files.Text, id string, options map[string]string) files.Text {
	var before, section, after strings.Builder
	into, others, comments := &before, false, ""
	for line := range strings.Lines(old.Data) {
		line = strings.TrimSuffix(line, "\n") + "\n"
		if strings.HasPrefix(strings.TrimLeft(line, "\ufeff \t"), "["+id+"]") {
			into = &section
		} else if strings.HasPrefix(strings.TrimPrefix(line, "\ufeff"), "[") {
			if others = true; into == &section {
				into = &after
				after.WriteString(comments) // those right above a section are about it
			}
		}
		if comments += line; line[0] != '#' && line[0] != ';' {
			comments = ""
		}
		into.WriteString(line)
	}
	if options == nil && section.Len() == 0 || options != nil && maps.Equal(readOptions(section.String()), options) {
		return old
	}
	if options != nil {
		before.WriteString("[" + id + "]\n")
		for _, key := range slices.Sorted(maps.Keys(options)) {
			before.WriteString(key + " = " + strings.ReplaceAll(options[key], "\n", "\n\t") + "\n")
		}
		before.WriteString("\n")
	} else if !others {
		return files.Text{}
	}
	return files.Text{Data: before.String() + after.String(), Exists: true}
}

func readOptions(section string) map[string]string {
	options, key := map[string]string{}, ""
	for _, line := range tool.Lines(section) {
		switch text := strings.TrimSpace(line); {
		case text == "" || strings.ContainsAny(text[:1], "#;") || key == "" && strings.HasPrefix(strings.TrimPrefix(text, "\ufeff"), "["):
		case key != "" && (line[0] == ' ' || line[0] == '\t'):
			options[key] += "\n" + text
		default:
			i := strings.IndexAny(text+"=", "=:")
			key = strings.ToLower(strings.TrimSpace(text[:i]))
			options[key] = strings.TrimSpace(text[min(i+1, len(text)):])
		}
	}
	return options
}
