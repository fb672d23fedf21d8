package file

import (
	"path"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type stat struct {
	path, algorithm                          string
	follow, checksum, mime, flags, withLabel bool
}

func declareAlgorithm(s *sdk.Spec, p *string) {
	s.String(p, "checksum_algorithm", "The checksum to take.").Default("sha1").
		Aliases("checksum", "checksum_algo").Choices("md5", "sha1", "sha224", "sha256", "sha384", "sha512")
}

func (t *stat) Declare(s *sdk.Spec) {
	s.Doc("Describes a path.")
	s.CheckMode()
	s.Path(&t.path, "path", "The path to describe.").Required().Aliases("dest", "name")
	s.Bool(&t.follow, "follow", "Describe what a link points to.")
	s.Bool(&t.checksum, "get_checksum", "Take the checksum of a file that can be read.").Default(true)
	declareAlgorithm(s, &t.algorithm)
	s.Bool(&t.mime, "get_mime", "Ask the file program for mimetype and charset. Without it they are unknown.").Default(true).Aliases("mime", "mime_type", "mime-type")
	s.Bool(&t.flags, "get_attributes", "Ask lsattr for attr_flags, attributes and version.").Default(true).Aliases("attr", "attributes")
	s.Bool(&t.withLabel, "get_selinux_context", "Give the SELinux label, as a list of its parts.")
	s.Returns("stat", "exists, and for a path that does: isdir, isreg, islnk and the other kinds, mode and each of its bits, uid, gid, pw_name, gr_name, size, the times, checksum, lnk_target, lnk_source and more.")
}

func (t *stat) Run(h *sdk.Host, r *sdk.Result) error {
	look, more := abi.Stat{Path: t.path, Follow: t.follow}, abi.Exec{ReadOnly: true, Incidental: true, Script: t.script()}
	if t.checksum {
		look.Checksum = t.algorithm
	}
	if err := h.Do(&look, &more); err != nil {
		return err
	}
	if h.Plan {
		if err := t.foresee(h, look.Entry, &more.Stdout); err != nil {
			return err
		}
	}
	if cause, failed := strings.CutPrefix(more.Stdout, "e "); failed && look.Entry.Kind == abi.Absent {
		return sdk.Errorf("%s", strings.TrimSpace(cause)).Fix("check each name in " + t.path)
	}
	r.Set("stat", t.report(look.Entry, more.Stdout))
	return nil
}

// script asks other programs for what Stat does not tell. Each answer is a line
// that starts with a letter of its own.
func (t *stat) script() string {
	flag := ""
	if t.follow {
		flag = " -L"
	}
	script := `[ -b "$p" ] || [ -c "$p" ] && stat -L -c 'd %t %T' "$p";`
	if t.mime {
		script += `printf '\nm '; file -b --mime-type --mime-encoding "$p";`
	}
	if t.withLabel {
		script += `printf '\ns '; [ -e /sys/fs/selinux/enforce ] && stat -c %C "$p";`
	}
	if t.flags {
		script += `printf '\na '; exec lsattr -vd "$p"`
	}
	return "p=" + sdk.Quote(files.Operand(t.path)) + " follow=" + sdk.Quote(flag) + whyAbsent + script
}

// whyAbsent ends the script for a path that is not there. Only if a file or a link is
// in its way does it start a program, to tell a missing name from a path that cannot be.
const whyAbsent = `
if [ ! -e "$p" ] && { [ "$follow" ] || [ ! -L "$p" ]; }; then
	q=$p
	while [ "$q" != "${q%/*}" ] && [ ! -e "$q" ] && [ ! -L "$q" ]; do q=${q%/*}; done
	[ -d "$q/" ] || case $(LC_ALL=C stat $follow "$p" 2>&1) in
	*'Not a directory'*) echo e Not a directory ;;
	*'Too many levels'*) echo e Too many levels of symbolic links ;;
	esac
	exit 0
fi
echo; `

func (t *stat) report(e abi.Entry, answers string) abi.Dict {
	if e.Kind == abi.Absent {
		return abi.DictOf("exists", false)
	}
	e.Path = t.path
	d := append(abi.DictOf("exists", true), describe(e)...)
	d = append(d, abi.DictOf(
		"blocks", e.Blocks, "block_size", e.BlockSize, "disk_usage_bytes", e.Blocks*512,
		"readable", e.Access&4 != 0, "writeable", e.Access&2 != 0, "executable", e.Access&1 != 0)...)
	if e.Kind == abi.Symlink {
		d = append(d, abi.DictOf("lnk_source", path.Clean(e.Resolved), "lnk_target", e.LinkTarget)...)
	}
	answer := func(letter string) []string {
		_, rest, _ := strings.Cut(answers, "\n"+letter+" ")
		line, _, _ := strings.Cut(rest, "\n")
		return strings.Fields(line)
	}
	d.Set("device_type", 0)
	if words := answer("d"); len(words) == 2 && e.Kind != abi.Symlink {
		d.Set("device_type", deviceNumber(words[0], words[1]))
	}
	if t.mime {
		kind, charset := "unknown", "unknown"
		if words := answer("m"); len(words) == 2 {
			kind, charset = strings.TrimSuffix(words[0], ";"), strings.TrimPrefix(words[1], "charset=")
		}
		d = append(d, abi.DictOf("mimetype", kind, "charset", charset)...)
	}
	if t.flags {
		var version any
		flags := ""
		if words := answer("a"); len(words) > 2 {
			version, flags = words[0], strings.ReplaceAll(words[1], "-", "")
		}
		d = append(d, abi.DictOf("version", version, "attributes", flagNames(flags), "attr_flags", flags)...)
	}
	if t.withLabel {
		d.Set("selinux_context", []any{nil, nil, nil})
		if words := answer("s"); len(words) == 1 {
			d.Set("selinux_context", strings.SplitN(words[0], ":", 4))
		}
	}
	return d
}

// deviceNumber joins a major and a minor number, given in hexadecimal, as Linux does.
func deviceNumber(majorText, minorText string) uint64 {
	major, _ := strconv.ParseUint(majorText, 16, 32)
	minor, _ := strconv.ParseUint(minorText, 16, 32)
	return major&0xfff<<8 | major&^0xfff<<32 | minor&0xff | minor&^0xff<<12
}

// accountName is empty for a number that no account has.
func accountName(name string, id int) string {
	if name == strconv.Itoa(id) {
		return ""
	}
	return name
}

// describe returns the keys that stat and find share.
func describe(e abi.Entry) abi.Dict {
	d := abi.DictOf("path", e.Path, "mode", sdk.Sprintf("%04o", e.Mode),
		"isdir", e.Kind == abi.Directory, "ischr", e.Kind == abi.CharDevice, "isblk", e.Kind == abi.BlockDevice,
		"isreg", e.Kind == abi.File, "isfifo", e.Kind == abi.FIFO, "islnk", e.Kind == abi.Symlink, "issock", e.Kind == abi.Socket,
		"uid", e.UID, "gid", e.GID, "size", e.Size, "inode", e.Inode, "dev", e.Device, "nlink", e.Links,
		"atime", seconds(e.Accessed), "mtime", seconds(e.Modified), "ctime", seconds(e.Changed))
	for i, name := range [...]string{"rusr", "wusr", "xusr", "rgrp", "wgrp", "xgrp", "roth", "woth", "xoth"} {
		d = append(d, abi.Pair{Key: name, Value: e.Mode&(0o400>>i) != 0})
	}
	d = append(d, abi.DictOf("isuid", e.Mode&0o4000 != 0, "isgid", e.Mode&0o2000 != 0)...)
	for _, known := range [...][2]string{{"pw_name", accountName(e.Owner, e.UID)}, {"gr_name", accountName(e.Group, e.GID)}, {"checksum", e.Checksum}} {
		if known[1] != "" {
			d = append(d, abi.Pair{Key: known[0], Value: known[1]})
		}
	}
	return d
}

func flagNames(flags string) []string {
	const letters = "AacCdDeEhiIjNsStTuXZ"
	known := [len(letters)]string{"noatime", "append", "compressed", "nocow", "nodump", "dirsync", "extents", "encrypted", "blocksize", "immutable",
		"indexed", "journalled", "inline", "zero", "synchronous", "notail", "blockroot", "undelete", "compressedraw", "compresseddirty"}
	names := []string{}
	for _, flag := range flags {
		if i := strings.IndexRune(letters, flag); i >= 0 {
			names = append(names, known[i])
		}
	}
	return names
}
