// Package keypair is the action that makes OpenSSH keys. A private key never leaves the target.
package keypair

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[keypair]("community.crypto.openssh_keypair", "ansible.builtin.openssh_keypair")}

type keypair struct {
	files.Attrs
	path, state, kind, regenerate string
	passphrase, format, backend   string
	size                          sdk.Optional[int]
	comment                       sdk.Optional[string]
	force                         bool
}

func (a *keypair) Declare(s *sdk.Spec) {
	s.Doc("Makes an OpenSSH key and its public half, unless they exist. Both files get the attributes.")
	s.CheckMode()
	s.Path(&a.path, "path", "The private key's file. The public key has .pub after it.").Required()
	s.String(&a.state, "state", "Whether the two should exist.").Choices("present", "absent").Default("present")
	s.String(&a.kind, "type", "The algorithm.").Choices("rsa", "dsa", "rsa1", "ecdsa", "ed25519").Default("rsa")
	sdk.Opt(s.Int, &a.size, "size", "The key's bits. The default is 4096 for rsa and 256 for ecdsa; the others have only one size.")
	sdk.Opt(s.String, &a.comment, "comment", "The key's comment.")
	s.String(&a.regenerate, "regenerate", "What becomes of a key of another type or size: never keeps it, fail fails, and the others replace it. "+
		"full_idempotence also replaces a file that is no key, and always replaces any.").
		Choices("never", "fail", "partial_idempotence", "full_idempotence", "always").Default("partial_idempotence")
	s.Bool(&a.force, "force", "The same as regenerate: always.")
	s.String(&a.passphrase, "passphrase", "Encrypts the private key. Ansible's module does such a task.").NoLog()
	s.String(&a.format, "private_key_format", "The private key's encoding. Ansible's module does a task with any but auto.").
		Choices("auto", "pkcs1", "pkcs8", "ssh").Default("auto")
	s.String(&a.backend, "backend", "What makes the key. Ansible's module does a task with cryptography.").
		Choices("auto", "cryptography", "opensshbin").Default("auto")
	a.Attrs.Declare(s)
	s.Returns("public_key", "The public key, without its comment.")
	s.Returns("comment", "That comment.")
	s.Returns("fingerprint", "The key's SHA256 fingerprint.")
	s.Returns("filename", "The private key's path. type and size are as asked for.")
}

func (a *keypair) Run(h *sdk.Host, r *sdk.Result) error {
	if a.passphrase != "" || a.format != "auto" || a.backend == "cryptography" {
		return tool.Decline("make a key with a passphrase, a private_key_format or the backend cryptography")
	}
	bits, err := a.bits()
	if err != nil {
		return err
	}
	before, err := a.observe(h)
	if err != nil {
		return err
	}
	next, err := a.plan(before, bits)
	if err != nil {
		return err
	}
	after := before
	if next != keep {
		if err := a.apply(h, r, next, before, bits); err != nil {
			return err
		}
		r.Changed = true
		if after, err = a.observe(h); err != nil {
			return err
		}
	}
	if a.state == "absent" {
		after = pair{}
	} else if err := a.adjust(h, r, after); err != nil {
		return err
	}
	public := cmp.Or(after.public, before.public)
	r.Dict = abi.DictOf("size", bits, "type", a.kind, "filename", a.path, "fingerprint", cmp.Or(after.fingerprint, before.fingerprint),
		"public_key", public.key, "comment", public.comment)
	if h.Diff {
		r.Set("diff", abi.DictOf("before", before.describe(), "after", after.describe()))
	}
	return nil
}

func (a *keypair) bits() (int, error) {
	size, valid := a.size.Value, ""
	switch a.kind {
	case "ed25519":
		return 256, nil
	case "dsa":
		if valid = "1024"; !a.size.Set || size == 1024 {
			return 1024, nil
		}
	case "ecdsa":
		if valid = "256, 384 or 521"; !a.size.Set || slices.Contains([]int{256, 384, 521}, size) {
			return cmp.Or(size, 256), nil
		}
	default:
		if valid = "1024 or more"; !a.size.Set || size >= 1024 {
			return cmp.Or(size, 4096), nil
		}
	}
	return 0, sdk.Errorf("a key of the type %s cannot have %d bits", a.kind, size).Fix("set size to " + valid)
}

// A step is what a task has to do to the two files' contents.
type step int

const (
	keep step = iota
	generate
	mendPublic
	remove
)

func (a *keypair) plan(found pair, bits int) (step, error) {
	unreadable := sdk.Errorf("%s is not a key that can be read without a passphrase", a.path).
		Fix("check that only its owner may read it, or give passphrase; force: true replaces it")
	fits := found.bits == bits && found.kind == a.kind
	switch {
	case a.state == "absent" && (found.files[0].Exists() || found.files[1].Exists()):
		return remove, nil
	case a.state == "absent":
		return keep, nil
	case !found.files[0].Exists(), a.force, a.regenerate == "always", a.regenerate == "full_idempotence" && !fits:
		return generate, nil
	case found.derived == "":
		return keep, unreadable
	case !fits && a.regenerate == "fail":
		return keep, sdk.Errorf("%s is a key of the type %s with %d bits", a.path, found.kind, found.bits).Fix("ask for that type and size, or set force: true to replace it")
	case !fits && a.regenerate != "never":
		return generate, nil
	case found.public.key != found.derived, a.comment.Set && found.public.comment != a.comment.Value:
		return mendPublic, nil
	}
	return keep, nil
}

func (a *keypair) apply(h *sdk.Host, r *sdk.Result, next step, found pair, bits int) error {
	public := &abi.Write{Path: a.path + ".pub", Unsafe: a.UnsafeWrites}
	switch next {
	case remove:
		return files.Apply(h, tool.Command("rm", "-f", "--", a.path, public.Path))
	case mendPublic:
		public.Content.Data, public.Attrs = found.derived+"\n", startingAttrs(found.files[1], 0o644)
		if a.comment.Value == "" {
			return a.Commit(h, public)
		}
		public.Content.Data = found.derived + " " + a.comment.Value + "\n"
		return a.Commit(h, public, tool.Script(`[ -w "$1" ] || chmod 600 "$1"; exec ssh-keygen -q -c -C "$2" -f "$1"`, files.Operand(a.path), a.comment.Value))
	}
	return files.Stage(h, files.Dir(a.path), func(dir string) error {
		key := files.Join(dir, "key")
		run := tool.Command("ssh-keygen", "-q", "-N", "", "-t", a.kind, "-b", strconv.Itoa(bits), "-C", a.comment.Value, "-f", key)
		if err := tool.ApplyReported(h, r, "ssh-keygen failed", run); err != nil {
			return err
		}
		private := &abi.Write{Path: a.path, From: key, Unsafe: a.UnsafeWrites, Attrs: startingAttrs(found.files[0], 0o600)}
		*private.Attrs.Mode &^= 0o007 // whatever the old file was, a new key is not for everyone
		public.From, public.Attrs = key+".pub", startingAttrs(found.files[1], 0o644&^found.umask)
		return a.Commit(h, private, public)
	})
}

// startingAttrs gives a file the mode of the one that it replaces, or else mode.
func startingAttrs(old files.Node, mode int) abi.Attrs {
	if old.Exists() {
		mode = old.Mode
	}
	return abi.Attrs{Mode: &mode}
}

// adjust gives both files the attributes asked for. In check mode they may be missing.
func (a *keypair) adjust(h *sdk.Host, r *sdk.Result, found pair) error {
	var ops []abi.Op
	for _, file := range found.files {
		change, err := a.Plan(file)
		if err != nil {
			return err
		}
		if file.Exists() && change.Needed() {
			r.Changed, ops = true, append(ops, change.Ops()...)
		}
	}
	return files.Apply(h, ops...)
}
