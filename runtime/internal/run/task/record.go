package task

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A command that is left running has a folder on its target, which transport keeps. Any
// other action gets a record there from the controller: a file of JSON, as Ansible's is.

// jobsFolder returns the folder of jobs without its ~, since results name it.
func jobsFolder(ctx context.Context, target hostfuncs.Target, dir string) (string, error) {
	if !strings.HasPrefix(dir, "~") || target.Windows() {
		return dir, nil
	}
	expand := &transport.Expand{Expand: abi.Expand{Text: dir}}
	err := target.Do(ctx, expand)
	return expand.Expanded, errors.Join(err, expand.Err)
}

// record writes what is known of the job, for its user alone to read.
func (b *background) record(ctx context.Context, target hostfuncs.Target, state value.Dict) error {
	text, err := pyjson.Encode(state, pyjson.Options{})
	if err != nil {
		return err
	}
	folder := &transport.Mkdir{Path: b.dir, Attrs: abi.Attrs{Mode: new(0o700)}}
	file := &transport.Write{Write: abi.Write{Path: path.Join(b.dir, b.id), Attrs: abi.Attrs{Mode: new(0o600)}}, Content: inMemory(text)}
	err = target.Do(ctx, folder, file)
	return errors.Join(err, folder.Err, file.Err)
}

// conclusion is what the record of a finished job holds. Where the task read a secret, that
// is only how it ended.
func (b *background) conclusion(secret bool) value.Dict {
	values := b.values
	if b.err != nil {
		values = failure(b.err).values
	}
	if secret {
		values = value.DictOf("changed", value.Truthy(values.At("changed")), "failed", value.Truthy(values.At("failed")),
			"msg", "the rest of the result was not stored, because the task holds a secret")
	}
	return values.Merge(b.state(true))
}

// readRecord returns a job's record, and removes it if clean is set. A job without one is [fs.ErrNotExist].
func readRecord(ctx context.Context, target hostfuncs.Target, dir, id string, clean bool) (value.Dict, error) {
	if id != path.Base(id) || strings.HasPrefix(id, ".") || target.Windows() {
		return value.Dict{}, fs.ErrNotExist
	}
	var text bytes.Buffer
	read := &transport.Read{Read: abi.Read{Path: path.Join(dir, id), Limit: maxJobOutput}, To: &text}
	if err := target.Do(ctx, read); err != nil || read.Err != nil {
		return value.Dict{}, errors.Join(err, read.Err)
	}
	decoded, _ := pyjson.Decode(text.Bytes())
	record, ok := decoded.(value.Dict)
	switch {
	case !ok:
		return record, errors.New(read.Path + " is not the record of a job")
	case clean:
		remove := &transport.Remove{Path: read.Path}
		err := target.Do(ctx, remove)
		return value.DictOf("ansible_job_id", id, "erased", read.Path), errors.Join(err, remove.Err)
	}
	// Ansible's own record of a finished job is the bare result.
	finished := !record.Has("started") || value.Truthy(record.At("finished"))
	return record.Merge(jobState(id, read.Path, finished)), nil
}
