// Package knownhosts holds the action that edits an SSH client's list of host keys.
package knownhosts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/foresee"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[knownHosts]("ansible.builtin.known_hosts")}

type knownHosts struct {
	name, alias, path, state string
	key                      sdk.Optional[string]
	hash                     bool
}

func (a *knownHosts) Declare(s *sdk.Spec) {
	s.Doc("Adds or removes a host's keys in a known_hosts file. A key replaces the host's other key of the same type.")
	s.CheckMode()
	s.String(&a.name, "name", "The host, as NAME or [NAME]:PORT.")
	s.String(&a.alias, "host", "Another name for that argument.")
	s.OneOf("name", "host")
	sdk.Opt(s.String, &a.key, "key", "Its lines, as ssh-keyscan prints them. Without it, absent removes all the host's keys, and keeps the old file as PATH.old.")
	s.Path(&a.path, "path", "The file. Its folder must exist. A link is replaced.").Default("~/.ssh/known_hosts")
	s.Bool(&a.hash, "hash_host", "Write a hash in place of the host's name.")
	s.String(&a.state, "state", "Whether the keys should be there.").Choices("absent", "present").Default("present")
}

func (a *knownHosts) Run(h *sdk.Host, r *sdk.Result) error {
	a.name = cmp.Or(a.alias, a.name)
	r.Dict = abi.DictOf("name", a.name, "key", nil, "path", a.path, "hash_host", a.hash, "state", a.state)
	if a.key.Set {
		r.Set("key", a.key.Value)
	}
	if a.alias != "" {
		r.Set("host", a.alias)
	}
	host := host{strings.ToLower(a.name), sdk.SHA1}
	salt := newSalt
	if h.Plan {
		salt = func() []byte { return make([]byte, saltSize) } // so that two plans are alike
	}
	keys, err := a.wanted(host, salt)
	if err != nil {
		if err.Error() == mismatched {
			r.Set("rc", 1) // the status of ssh-keygen -F
		}
		return err
	}
	var before, after files.Text
	done, err := (&files.Editor{NoFollow: true}).Edit(h, r, a.path, func(old files.Text) (files.Text, error) {
		before, after = old, a.plan(old, host, keys)
		return after, nil
	})
	switch {
	case err != nil || !done.Content:
	case len(keys) == 0:
		err = a.keepOld(h, before, done.Entry)
	case a.hash && a.state == "present":
		err = foresee.Unsure(h, "the random salt with which the host's name is hashed")
	}
	// Playbooks read this action's diff, so it is one dict, and there even without --diff.
	header := a.path
	if !before.Exists {
		header = "/dev/null"
	}
	r.Set("diff", abi.DictOf("before_header", header, "after_header", a.path, "before", before.Data, "after", after.Data))
	files.Describe(r, done.Entry)
	return err
}

// keepOld writes what the file e held beside it, as ssh-keygen -R does.
func (a *knownHosts) keepOld(h *sdk.Host, old files.Text, e abi.Entry) error {
	attrs, err := files.Owners(h, e)
	if err != nil {
		return err
	}
	attrs.Mode = &e.Mode
	return h.Apply(nil, &abi.Write{Path: a.path + ".old", Content: abi.Content{Data: old.Data}, Attrs: attrs})
}

const mismatched = "Host parameter does not match hashed host field in supplied key"

func (a *knownHosts) wanted(h host, salt func() []byte) ([]record, error) {
	if strings.Contains(h.name, ",") {
		return nil, sdk.Errorf("Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.").Fix("loop over the hosts")
	}
	if strings.ContainsAny(h.name, " \t\r\n") {
		return nil, sdk.Errorf("name must be one host, not %q", a.name).Fix("loop over the hosts")
	}
	var keys []record
	mismatch := sdk.Errorf(mismatched).Fix(sdk.Sprintf("write a line of key as %q", h.name+" TYPE KEY"))
	for line := range strings.Lines(strings.TrimPrefix(a.key.Value, "\ufeff")) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		k, ok := parse(line)
		if !ok {
			return nil, mismatch
		}
		// A lone line is hashed under the task's name, whichever it had.
		if a.hash && (h.matches(k.hosts) || !strings.Contains(strings.TrimSpace(a.key.Value), "\n")) {
			k.hosts = h.hash(salt())
			k.line = strings.TrimSpace(strings.Join([]string{k.marker, k.hosts, k.kind, k.blob, k.comment}, " "))
		}
		keys = append(keys, k)
	}
	if len(keys) == 0 && (a.state == "present" || a.key.Value != "") {
		return nil, sdk.Errorf("No key specified when adding a host").Fix("give key a line that is not a comment")
	} else if len(keys) > 0 && !slices.ContainsFunc(keys, func(k record) bool { return h.matches(k.hosts) }) {
		return nil, mismatch
	}
	return keys, nil
}

// plan returns old itself if nothing needs to change. An authority's or a revoked
// key's line goes only when it is named exactly. The task's lines for other names,
// such as the host's address, are added along with one for the host.
func (a *knownHosts) plan(old files.Text, h host, given []record) files.Text {
	keys := slices.DeleteFunc(slices.Clone(given), func(k record) bool { return !h.matches(k.hosts) })
	var lines []string
	present, changed, missing := a.state == "present", false, slices.Clone(keys)
	for _, line := range old.Lines() {
		if k, ok := parse(line); ok && h.matches(k.hosts) {
			named := slices.ContainsFunc(keys, k.equal)
			rival := k.marker == "" && (len(keys) == 0 || slices.ContainsFunc(keys, k.rivals))
			if named && present {
				missing = slices.DeleteFunc(missing, k.equal)
			} else if named || rival && !a.settled(old, h, keys, k) {
				changed = true
				continue
			}
		}
		lines = append(lines, line)
	}
	for _, k := range given {
		if present && len(missing) > 0 && (slices.Contains(missing, k) || !h.matches(k.hosts) && !slices.Contains(lines, k.line)) {
			lines, changed = append(lines, k.line), true
		}
	}
	if !changed {
		return old
	}
	return files.OfLines(lines)
}

// settled reports whether the file already has the key that rivals k. Then k stays:
// a host may have two keys of one type while it changes them.
func (a *knownHosts) settled(old files.Text, h host, keys []record, k record) bool {
	return slices.ContainsFunc(old.Lines(), func(line string) bool {
		other, ok := parse(line)
		return ok && other.rivals(k) && slices.ContainsFunc(keys, other.equal) && h.matches(other.hosts)
	})
}
