// Package unarchive holds the action that unpacks an archive on the target.
//
// The archive is first unpacked into an empty, private directory, where no link can
// lead it astray, and that is compared with the destination. So an archive that is
// damaged or hostile changes nothing, and one comparison serves tar, zip, check mode
// and the diff. If anything differs, the same program unpacks into the destination,
// where each file inherits its group, ACL and label. Where GNU tar can show that nothing
// differs, there is no trial.
package unarchive

import (
	"slices"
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
	keepNewer                       bool
}

func (u *unarchive) Declare(s *sdk.Spec) {
	s.Doc("Unpacks a tar or zip archive on the target. Nothing is written outside dest. It needs room for a whole unpacked copy, unless GNU tar finds that nothing would change.")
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
	// Where the files are to go, there is room for a trial.
	parent := u.dest
	if h.Check || dest.Entry.Access&2 == 0 {
		parent = ""
	}
	final := abi.Stat{Path: dest.Path}
	err := files.WithScratch(h, parent, func(scratch string) error { return u.unpack(h, r, scratch, &final) })
	self := abi.Stat{Path: u.dest}
	if parent != "" {
		// Only its owner can hide that the scratch directory came and went.
		if !r.Changed || final.Entry.Kind == "" {
			final = dest
		}
		_ = h.Apply(nil, &abi.Change{Path: dest.Path, Attrs: abi.Attrs{Modified: final.Entry.Modified}})
	}
	if err == nil {
		err = h.Do(&self)
		files.Describe(r, self.Entry)
	}
	return err
}

// unpack ends, if it has run the program, with the observation final.
func (u *unarchive) unpack(h *sdk.Host, r *sdk.Result, scratch string, final *abi.Stat) error {
	archive, err := u.obtain(h, scratch+"/archive")
	for i := 0; err == nil && i < len(u.options); i++ {
		u.options[i], err = files.Expand(h, u.options[i])
	}
	if err != nil {
		return err
	}
	st, err := u.prepare(h, archive, scratch+"/stage")
	if err != nil {
		return err
	}
	settled := u.settled(h, st)
	if !settled {
		if err := u.try(h, st); err != nil {
			return err
		}
	}
	if r.Set("handler", st.handler); u.list {
		r.Set("files", st.names)
	}
	if !strings.HasPrefix(u.dest, "/") {
		r.Warn("dest %s is relative, and came to the absolute path %s", u.dest, st.dest)
	}
	if settled {
		return nil
	}
	p := &plan{groups: map[string]int{}}
	st.list.Entries = slices.Insert(st.list.Entries, 0, st.top)
	err = files.Pages(h, &st.list, func(page []abi.Entry) error {
		members, err := u.observe(h, st.dest, page)
		if err != nil {
			return err
		}
		return u.add(p, st, members)
	})
	if err != nil || len(p.changed) == 0 {
		return err
	}
	if r.Changed = true; h.Diff {
		r.Set("diff", abi.DictOf("prepared", strings.Join(p.changed, "\n")+"\n"))
	}
	if h.Check { // its result has no extract_results
		return nil
	}
	if p.unpack {
		words, err := st.real(st.dest, p.spared)
		if err != nil {
			return err
		}
		// The trial's room is needed now. What is shut in it goes with the scratch directory.
		script := "rm -rf " + sdk.Quote(st.list.Path) + " 2>/dev/null; "
		for part := range slices.Chunk(p.inTheWay, 200) {
			script += "rm -f " + sdk.Quote(part...) + "; "
		}
		run := files.Script(script + "exec " + sdk.Quote(words...) + " </dev/null")
		run.Utility = false // as in Ansible, the task chooses its tar
		err = files.Apply(h, run, final)
		r.Set("extract_results", abi.DictOf("cmd", words, "rc", run.Status, "out", run.Stdout, "err", run.Stderr))
		if err != nil {
			return sdk.Errorf("failed to unpack %s to %s: %v", u.src.Name, u.dest, err)
		}
	}
	return u.settle(h, p.subjects)
}

// settle gives paths the task's attributes. The deepest go first, so that a mode without
// x shuts no path still to come.
func (u *unarchive) settle(h *sdk.Host, paths []string) error {
	slices.Reverse(paths)
	for part := range slices.Chunk(paths, 10_000) {
		probes := u.Probes(false, part...)
		if err := h.Do(files.Ops(probes...)...); err != nil {
			return err
		}
		var changes, commands []abi.Op
		for _, probe := range probes {
			change, err := u.Plan(probe.Node())
			if err != nil {
				return err
			}
			if change.Attrs != (abi.Attrs{}) {
				changes = append(changes, &abi.Change{Path: change.Path, Attrs: change.Attrs})
			}
			commands = append(commands, change.Rest()...)
		}
		if err := files.Apply(h, append(files.Merge(changes), files.Merge(commands)...)...); err != nil {
			return err
		}
	}
	return nil
}

// obtain returns the archive's path on the target, putting it at spare if need be.
func (u *unarchive) obtain(h *sdk.Host, spare string) (string, error) {
	switch {
	case !u.remote:
		return spare, h.Do(&abi.Write{Path: spare, Content: abi.Content{Handle: u.src.Handle, Raw: !u.decrypt}, Scratch: true})
	case !strings.Contains(u.src.Name, "://"):
		return files.Expand(h, u.src.Name)
	}
	response, err := web.Request{URL: u.src.Name, Output: spare, Insecure: !u.validate, Compressed: true}.Do(h)
	if err == nil && response.Status != 200 {
		err = sdk.Errorf("Failure downloading %s, %s", response.URL, response.Message)
	}
	return spare, err
}
