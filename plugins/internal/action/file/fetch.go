package file

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type slurp struct {
	src   string
	armor bool
}

func (p *slurp) Declare(s *sdk.Spec) {
	s.Doc("Reads a file on the target into the result.")
	s.Platform(abi.AnyPlatform)
	s.CheckMode()
	s.Path(&p.src, "src", "The file.").Required().Aliases("path")
	s.Bool(&p.armor, "armor", "Give the bytes in base64, and not as text.").Default(true)
	s.Returns("content", "Its bytes.")
}

func (p *slurp) Run(h *sdk.Host, r *sdk.Result) error {
	read := abi.Read{Path: p.src, Keep: true, Base64: p.armor}
	switch err := h.Do(&read); {
	case errors.Is(err, abi.ErrNotFound):
		return sdk.Errorf("File not found: %s", p.src)
	case errors.Is(err, abi.ErrPermission):
		return sdk.Errorf("File is not readable: %s", p.src).Fix("use become, or change its mode")
	case err != nil:
		if look := (abi.Stat{Path: p.src, Follow: true}); h.Do(&look) == nil && look.Entry.Kind == abi.Directory {
			return sdk.Errorf("Source is a directory and must be a file: %s", p.src)
		}
		return sdk.Errorf("Unable to slurp file: %s: %v", p.src, err)
	}
	r.Set("content", read.Handle)
	r.Set("source", p.src)
	encoding := "utf-8"
	if p.armor {
		encoding = "base64"
	}
	r.Set("encoding", encoding)
	return nil
}

type fetch struct {
	src                      string
	dest                     sdk.File
	flat, required, validate bool
}

func (f *fetch) Declare(s *sdk.Spec) {
	s.Doc("Copies a file from the target to the controller. Nothing is written outside dest.")
	s.Platform(abi.AnyPlatform)
	s.Path(&f.src, "src", "The file on the target.").Required()
	s.Destination(&f.dest, "dest", "A directory on the controller. The file goes to dest/HOST/src.").Required()
	s.Bool(&f.flat, "flat", "dest is the file itself or, with a final /, the directory that holds it.")
	s.Bool(&f.required, "fail_on_missing", "Fail if src is missing or cannot be read.").Default(true)
	s.Bool(&f.validate, "validate_checksum", "Fail if what arrives is not what the target said it has.").Default(true)
	s.Returns("dest", "The copy's path on the controller.")
	s.Returns("checksum", "Its SHA-1. Also md5sum.")
}

// below returns where in dest the file goes. A Windows path keeps its drive, as in
// HOST/C:/Users.
func (f *fetch) below(host string, windows bool) (string, error) {
	src := f.src
	if windows {
		src = strings.ReplaceAll(src, `\`, "/")
	}
	switch name := files.Base(src); {
	case f.flat && !strings.HasSuffix(f.dest.Name, "/"):
		return "", nil
	case f.flat && name != "..":
		return name, nil
	}
	// One host must not overwrite another's files either.
	inside := path.Join(host, src)
	if f.flat || !strings.HasPrefix(inside, host+"/") || strings.HasPrefix(inside, "../") {
		return "", sdk.Errorf("Detected directory traversal, expected to be contained in '%s' but got '%s'", f.dest.Name, f.src).
			Fix("give src as an absolute path, without ..")
	}
	return inside, nil
}

func (f *fetch) Run(h *sdk.Host, r *sdk.Result) error {
	remote := abi.Stat{Path: f.src, Follow: true, Checksum: "sha1"}
	_ = h.Do(&remote) // obstacle looks at the error
	if msg := obstacle(remote); msg != "" {
		if f.required {
			return sdk.Errorf("%s", msg)
		}
		if remote.Entry.Kind == abi.Directory && !h.Become {
			msg += ", not transferring, ignored"
		} else {
			r.Set("file", f.src)
		}
		r.Set("msg", msg)
		return nil
	}
	host, err := h.Variable("inventory_hostname") // not the delegate's name
	if err != nil {
		return err
	}
	below, err := f.below(files.Str(host), h.Windows)
	if err != nil {
		return err
	}
	copied := abi.Content{Handle: f.dest.Handle, Below: below, Raw: true}
	sha1, md5 := abi.Inspect{Content: copied, Checksum: "sha1"}, abi.Inspect{Content: copied, Checksum: "md5"}
	_ = h.Do(&sha1, &md5) // without a copy to compare with, the file is fetched
	switch {
	case sha1.Entry.Kind == abi.Directory && below == "":
		return sdk.Errorf("dest is an existing directory, use a trailing slash if you want to fetch src into that directory")
	case sha1.Entry.Kind == abi.Directory:
		return sdk.Errorf("calculated dest '%s' is an existing directory", sha1.Entry.Path).Fix("remove it, or choose another dest")
	}
	get := abi.Fetch{Path: f.src, To: f.dest.Handle, Below: below, Written: sha1.Entry.Path, SHA1: sha1.Entry.Checksum, MD5: md5.Entry.Checksum}
	if !h.Become { // as by SFTP, a private file stays private
		get.Withhold = 0o077 &^ remote.Entry.Mode
	}
	if remote.Entry.Kind != abi.File { // a device has no checksum until it is read, and may have no end
		read := abi.Read{Path: f.src, Keep: true}
		if err := h.Do(&read); err != nil {
			return err
		}
		remote.Entry.Checksum = read.SHA1
	}
	if get.SHA1 != remote.Entry.Checksum {
		if err := h.Apply(nil, &get); err != nil {
			return err
		}
		r.Changed = get.Changed
		r.Set("remote_checksum", remote.Entry.Checksum)
		r.Set("remote_md5sum", nil)
	}
	r.Dict = append(r.Dict, abi.DictOf("file", f.src, "dest", get.Written, "checksum", get.SHA1, "md5sum", get.MD5)...)
	if f.validate && get.SHA1 != remote.Entry.Checksum {
		return sdk.Errorf("checksum mismatch").Fix(`the file changed on its way; for one that keeps growing, set "validate_checksum: false"`)
	}
	return nil
}

// obstacle says why a file cannot be fetched, if it cannot.
func obstacle(remote abi.Stat) string {
	switch e := remote.Entry; {
	case e.Kind == abi.Absent:
		return "the remote file does not exist, not transferring, ignored"
	case e.Kind == abi.Directory:
		return "remote file is a directory, fetch cannot work on directories"
	case e.Checksum == "" && (e.Kind != abi.CharDevice || e.Access&4 == 0):
		return "File is not readable: " + remote.Path + ": " + cmp.Or[error](remote.Err, abi.ErrPermission).Error()
	}
	return ""
}
