// Package unarchive holds the action that unpacks an archive on the target.
//
// The archive is unpacked into an empty, private directory, where no link can
// lead it astray. That is compared with the destination, and only what differs
// is moved in. So an archive that is damaged or hostile changes nothing, and one
// comparison serves tar, zip, check mode and the diff.
package unarchive

import (
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[unarchive]("ansible.builtin.unarchive")}

type unarchive struct {
	files.Attrs
	src                             sdk.File
	dest, creates                   string
	include, exclude, options       []string
	copy                            sdk.Optional[bool]
	remote, decrypt, list, validate bool
	keepNewer, keepOld, keepDirs    bool
	keepOwners                      bool // of the directories that exist
}

func (u *unarchive) Declare(s *sdk.Spec) {
	s.Doc("Unpacks a tar or zip archive on the target. Nothing is written outside dest. It needs room for a whole unpacked copy, even when nothing changes.")
	s.CheckMode()
	s.File(&u.src, "src", "The archive. With remote_src it may be a URL.").Required()
	s.Path(&u.dest, "dest", "The directory to unpack into. It must exist.").Required()
	s.Bool(&u.remote, "remote_src", "src is on the target.")
	sdk.Opt(s.Bool, &u.copy, "copy", "The opposite of remote_src.")
	s.Path(&u.creates, "creates", "If this path exists, nothing is done.")
	s.Strings(&u.include, "include", "The members to unpack, if not all.")
	s.Strings(&u.exclude, "exclude", "Patterns of the members to leave out.")
	s.Strings(&u.options, "extra_opts", "More options for tar or unzip. Those that would write elsewhere are refused.")
	s.Bool(&u.keepNewer, "keep_newer", "Leave a file that is newer than the archive's.")
	s.Bool(&u.list, "list_files", "Name the archive's members in the result.")
	s.Bool(&u.decrypt, "decrypt", "Decrypt a vaulted archive.").Default(true)
	s.Bool(&u.validate, "validate_certs", "For a URL, check the server's certificate.").Default(true)
	s.Int(new(int), "io_buffer_size", "Has no effect: the target's programs choose their own buffers.")
	u.Attrs.Declare(s)
	s.Exclusive("copy", "remote_src")
	s.Exclusive("include", "exclude")
	s.Returns("files", "The archive's members, with list_files.")
}

func (u *unarchive) Run(h *sdk.Host, r *sdk.Result) error {
	if u.copy.Set {
		u.remote = !u.copy.Value
	}
	dest, creates := abi.Stat{Path: u.dest + "/.", Follow: true}, abi.Stat{Path: u.creates, Follow: true}
	switch err := h.Do(&dest, &creates); {
	case creates.Err == nil && creates.Entry.Kind != abi.Absent:
		r.Skip("skipped, since " + u.creates + " exists")
		return nil
	case err != nil:
		return err
	case dest.Entry.Kind != abi.Directory || u.dest == "":
		return sdk.Errorf("dest '%s' must be an existing dir", u.dest).Fix(`make it first, with the file action's "state: directory"`)
	}
	r.Set("dest", u.dest)
	r.Set("src", u.src.Name)
	// Inside dest, files get its group, ACLs and label, and move in by renaming.
	parent := u.dest
	if h.Check || dest.Entry.Access&2 == 0 {
		parent = ""
	}
	err := files.WithScratch(h, parent, func(scratch string) error { return u.unpack(h, r, scratch) })
	if parent != "" && !r.Changed {
		// Only its owner can hide that the scratch directory came and went.
		_ = h.Do(&abi.Change{Path: dest.Path, Attrs: abi.Attrs{Modified: dest.Entry.Modified}})
	}
	if err == nil {
		err = h.Do(&dest)
		files.Describe(r, dest.Entry)
	}
	return err
}

func (u *unarchive) unpack(h *sdk.Host, r *sdk.Result, scratch string) error {
	archive, err := u.obtain(h, scratch+"/archive")
	if err != nil {
		return err
	}
	st, err := u.extract(h, r, archive, scratch+"/stage")
	if err != nil {
		return err
	}
	if !strings.HasPrefix(u.dest, "/") {
		r.Warn("dest %s is relative, and came to the absolute path %s", u.dest, st.dest)
	}
	if err := u.compare(h, st); err != nil {
		return err
	}
	p, err := u.plan(st)
	if err != nil {
		return err
	}
	if r.Changed = len(p.changed) > 0; r.Changed && h.Diff {
		r.Set("diff", abi.DictOf("prepared", strings.Join(p.changed, "\n")+"\n"))
	}
	if !r.Changed || h.Check {
		return nil
	}
	// Attributes are set only once every move has succeeded.
	if err := files.Apply(h, append(p.before, files.Script(p.script(st)))...); err != nil {
		return err
	}
	return files.Apply(h, p.after...)
}

// obtain returns the archive's path on the target, putting it at spare if need be.
func (u *unarchive) obtain(h *sdk.Host, spare string) (string, error) {
	switch {
	case !u.remote:
		return spare, h.Do(&abi.Write{Path: spare, Content: abi.Content{Handle: u.src.Handle, Raw: !u.decrypt}})
	case !strings.Contains(u.src.Name, "://"):
		return files.Expand(h, u.src.Name)
	}
	response, err := web.Request{URL: u.src.Name, Output: spare, Insecure: !u.validate, Compressed: true}.Do(h)
	if err == nil && response.Status != 200 {
		err = sdk.Errorf("Failure downloading %s, %s", response.URL, response.Message)
	}
	return spare, err
}
