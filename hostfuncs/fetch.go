package hostfuncs

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/hostfuncs/internal/helper"
	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds the one operation that writes on the controller.

func init() { operation(actions, (*call).fetch) }

// destination makes a destination absolute. A relative one is beside the playbook.
func (c *call) destination(name string) (string, error) {
	if name == "" {
		return "", errors.New("the destination is empty")
	}
	if name == "~" || strings.HasPrefix(name, "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, name[1:]), err
	}
	if !filepath.IsAbs(name) {
		dir, _, err := c.task.Variables.Variable(context.Background(), "playbook_dir")
		if err != nil {
			return "", err
		}
		base, _ := dir.(string)
		name = filepath.Join(base, name)
	}
	return filepath.Abs(name)
}

func (c *call) fetch(op *abi.Fetch) (plan, error) {
	f, err := held[*controllerFile](c, op.To, "a destination")
	if err != nil {
		return plan{}, err
	}
	if f.role != abi.TypeDestination {
		return plan{}, c.broke(rule.Handles, "it used handle %d as a destination, which it is not", op.To)
	}
	if op.Written, err = f.resolve(c, op.Below); err != nil {
		return plan{}, err
	}
	d := &download{folder: f.path, name: filepath.Clean(op.Below), withheld: os.FileMode(op.Withhold) & 0o077}
	if d.name == "." {
		d.folder, d.name = filepath.Split(f.path)
	}
	sum, oldSum := sha1.New(), md5.New()
	t := &transport.Read{Read: abi.Read{Path: op.Path}, To: io.MultiWriter(d, sum, oldSum)}
	return plan{remote: t, then: func(_ context.Context, err error) error {
		defer d.discard()
		if err != nil {
			return err
		}
		op.SHA1, op.MD5 = hex.EncodeToString(sum.Sum(nil)), hex.EncodeToString(oldSum.Sum(nil))
		op.Changed, err = d.commit(op.SHA1)
		return err
	}}, nil
}

// A download is a file on its way into a folder, out of which no link can lead
// it. Nothing is created until there is something to write.
type download struct {
	folder, name string
	withheld     os.FileMode // from a new file
	root         *os.Root
	temp         string
	file         *os.File
}

func (d *download) Write(chunk []byte) (int, error) {
	if err := d.create(); err != nil {
		return 0, err
	}
	return d.file.Write(chunk)
}

func (d *download) create() (err error) {
	if d.file != nil {
		return nil
	}
	if d.root == nil {
		if err := os.MkdirAll(d.folder, 0o777); err != nil {
			return err
		}
		if d.root, err = os.OpenRoot(d.folder); err != nil {
			return err
		}
	}
	if err := d.root.MkdirAll(filepath.Dir(d.name), 0o777); err != nil {
		return err
	}
	d.temp = filepath.Join(filepath.Dir(d.name), ".drover-"+rand.Text())
	if d.file, err = d.root.OpenFile(d.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666&^d.withheld); err != nil {
		return err
	}
	switch old, err := d.root.Stat(d.name); {
	case err != nil:
		return nil
	case !old.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", filepath.Join(d.folder, d.name))
	default:
		return d.file.Chmod(old.Mode().Perm())
	}
}

// commit puts the file in its place, unless the same bytes are there.
func (d *download) commit(sum string) (changed bool, err error) {
	if err := d.create(); err != nil {
		return false, err
	}
	if old, err := d.root.Open(d.name); err == nil {
		defer old.Close()
		if oldSum, err := helper.Digest("sha1", old); err == nil && oldSum == sum {
			return false, nil
		}
	}
	if err := d.file.Close(); err != nil {
		return false, err
	}
	return true, d.root.Rename(d.temp, d.name)
}

// discard removes what commit did not put in place.
func (d *download) discard() {
	if d.file != nil {
		d.file.Close()
		_ = d.root.Remove(d.temp) // after a commit it is gone
	}
	if d.root != nil {
		d.root.Close()
	}
}
