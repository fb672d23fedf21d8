package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A session does what an action plugin asks of its connection. As in Ansible, files
// move as the login user, and a command is under become only if it asks.
type session struct {
	name          string // the plugin's
	login, become hostfuncs.Target
	scratch       string // the plugin's temporary folder on the target, for as long as it has one
}

func (s *session) answer(ctx context.Context, need string, details value.Dict) (any, error) {
	if err := hostfuncs.CheckPlatform(s.name, abi.POSIX, s.login); err != nil {
		return nil, err
	}
	local, remote := value.Str(details.At("local")), value.Str(details.At("remote"))
	switch need {
	case "put":
		return nil, s.put(ctx, local, remote)
	case "fetch":
		return nil, s.fetch(ctx, remote, local)
	case "scratch":
		s.scratch = remote
		return nil, nil
	case "reset":
		return nil, s.login.Reset(ctx)
	}
	return s.exec(ctx, details)
}

// sweep removes the temporary folder of a plugin that was killed before it could.
func (s *session) sweep(ctx context.Context) error {
	if !strings.HasPrefix(path.Base(s.scratch), "ansible-tmp-") {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return s.login.Do(ctx, &transport.Exec{Exec: abi.Exec{Argv: []string{"rm", "-rf", "--", s.scratch}, Utility: true}})
}

func (s *session) exec(ctx context.Context, details value.Dict) (value.Dict, error) {
	target := s.login
	if details.At("become") == true {
		target = s.become
	}
	stdin, err := base64.StdEncoding.DecodeString(value.Str(details.At("stdin")))
	if err != nil {
		return value.Dict{}, err
	}
	op := &transport.Exec{Exec: abi.Exec{Script: value.Str(details.At("script")), Dir: value.Str(details.At("dir"))}}
	if len(stdin) > 0 {
		op.Stdin = content(stdin)
	}
	out, err := execute(ctx, target, op)
	encode := func(b *boundedText) string { return base64.StdEncoding.EncodeToString([]byte(b.String())) }
	return value.DictOf("status", out.status, "stdout", encode(&out.stdout), "stderr", encode(&out.stderr)), err
}

// put is a command and not a write, since a plugin sends files in check mode too. As with
// SFTP, a new file gets the mode of its source.
func (s *session) put(ctx context.Context, local, remote string) error {
	info, err := os.Stat(local)
	if err != nil {
		return err
	}
	script := fmt.Sprintf(`{ [ -e %s ] || { (umask 077 && : >%[1]s) && new=1; }; } && cat >%[1]s && if [ "$new" ]; then chmod -- %[2]o %[1]s; fi`,
		sdk.Quote(remote), info.Mode().Perm()&^0o022)
	out, err := execute(ctx, s.login, &transport.Exec{Exec: abi.Exec{Script: "new=; " + script, Utility: true}, Stdin: localFile{local, info.Size()}})
	if err == nil && out.status != 0 {
		return fmt.Errorf("send %s to %s: %s", local, remote, strings.TrimSpace(out.stderr.String()))
	}
	return err
}

// fetch leaves local as it was unless the whole file arrives.
func (s *session) fetch(ctx context.Context, remote, local string) error {
	spare, err := os.OpenFile(local+".drover-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(spare.Name())
	op := &transport.Read{Read: abi.Read{Path: remote}, To: spare}
	err = s.login.Do(ctx, op)
	if err := errors.Join(cmp.Or(err, op.Err), spare.Close()); err != nil {
		return err
	}
	return os.Rename(spare.Name(), local)
}

type localFile struct {
	path string
	size int64
}

func (f localFile) Open() (io.ReadCloser, error) { return os.Open(f.path) }
func (f localFile) Size() int64                  { return f.size }
