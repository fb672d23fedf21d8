package sdktest

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"maps"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
)

// perform fills in the reply to an operation or a helper, and returns its error.
func (c *call) perform(op abi.Op) (err error) {
	switch op := op.(type) {
	case *abi.Sleep, *abi.Mkdir, *abi.Link, *abi.Change:
	case *abi.Stat:
		return c.stat(op)
	case *abi.Read:
		return c.readFile(op)
	case *abi.Write:
		return c.write(op)
	case *abi.Remove:
		maps.DeleteFunc(c.Files, func(path, _ string) bool { return path == op.Path || strings.HasPrefix(path, op.Path+"/") })
	case *abi.Exec:
		if err = c.answer(op); op.Trim {
			op.Stdout, op.Stderr = strings.TrimRight(op.Stdout, "\r\n"), strings.TrimRight(op.Stderr, "\r\n")
		}
		if op.Keep {
			op.Out, op.ErrOut, op.Stdout, op.Stderr = c.keep(op.Stdout), c.keep(op.Stderr), "", ""
		}
	case *abi.PowerShell:
		op.Params = c.resolve(op.Params).(abi.Dict)
		return c.answer(op)
	case *abi.Load:
		op.Data = c.content(op.Content)
	case *abi.Now:
		return c.now(op)
	case *abi.Variables:
		op.Values, op.FactValues = pick(c.Variables, op.Names), pick(c.Facts, op.Facts)
	case *abi.Query, *abi.Survey, *abi.Outline, *abi.Recall, *abi.RunHandler:
		return c.rollout.answer(op)
	case *abi.Listen:
		return c.feed.listen(op)
	case *abi.Arguments:
		_, err = c.bind(abi.Action, op.Action, op.Given, &op.Args)
	case *abi.Secret:
		op.Handle = c.keep("the secret " + op.Name)
	case *abi.OpenProcess:
		op.Session = c.keep(op)
	case *abi.OpenSSH:
		op.Session = c.keep(op)
	case *abi.OpenWinRM:
		op.Session = c.keep(op)
	case *abi.OpenLocal:
		op.Session = c.keep(op)
	case *abi.Hash:
		if op.Hex = digest(op.Algorithm, op.Data); op.Hex == "" {
			return c.answer(op)
		}
	case *abi.Parse:
		if op.Format != abi.JSON {
			return c.answer(op)
		}
		op.Value, err = parseJSON(op.Text)
	default:
		return c.answer(op)
	}
	return err
}

func (c *call) answer(op abi.Op) error {
	if c.Answer == nil {
		c.fail(fmt.Errorf("the plugin asked for a %T: set Host.Answer to reply to it", op))
		return c.fault
	}
	return c.Answer(op)
}

func (c *call) now(op *abi.Now) error {
	zone, err := time.LoadLocation(op.Zone)
	if err != nil {
		return fmt.Errorf("the time zone %q: %w", op.Zone, abi.ErrNotFound)
	}
	op.Time = cmp.Or(c.Start, time.Unix(1_700_000_000, 0)).Add(c.Elapsed).In(zone)
	op.Abbreviation, op.Offset = op.Time.Zone()
	return nil
}

func (c *call) stat(op *abi.Stat) error {
	op.Entry = abi.Entry{Path: op.Path, Kind: abi.Absent}
	if data, ok := c.Files[op.Path]; ok {
		op.Entry = abi.Entry{Path: op.Path, Kind: abi.File, Mode: 0o644, Size: len(data), Checksum: digest(op.Checksum, data)}
	}
	for path := range c.Files {
		if strings.HasPrefix(path, strings.TrimSuffix(op.Path, "/")+"/") {
			op.Entry = abi.Entry{Path: op.Path, Kind: abi.Directory, Mode: 0o755}
		}
	}
	return nil
}

func (c *call) readFile(op *abi.Read) error {
	data, ok := c.Files[op.Path]
	switch {
	case !ok:
		return fmt.Errorf("%s: %w", op.Path, abi.ErrNotFound)
	case op.Limit > 0 && len(data) > op.Limit:
		return fmt.Errorf("%s: %w", op.Path, abi.ErrTooLarge)
	}
	if op.SHA1 = digest("sha1", data); op.Base64 {
		data = base64.StdEncoding.EncodeToString([]byte(data))
	}
	if op.Keep {
		op.Handle = c.keep(data)
	} else {
		op.Data = data
	}
	return nil
}

func (c *call) write(op *abi.Write) error {
	old, exists := c.Files[op.Path]
	if op.If != nil && (exists && op.If.SHA1 != digest("sha1", old) || !exists && op.If.SHA1 != "") {
		return abi.ErrConflict
	}
	data := c.content(op.Content)
	if op.From != "" {
		var ok bool
		if data, ok = c.Files[op.From]; !ok {
			return fmt.Errorf("%s: %w", op.From, abi.ErrNotFound)
		}
	}
	if c.Files == nil {
		c.Files = map[string]string{}
	}
	if op.Backup && exists {
		op.BackupPath = op.Path + "~"
		c.Files[op.BackupPath] = old
	}
	c.Files[op.Path] = data
	return nil
}

func (c *call) content(from abi.Content) string {
	if text, ok := c.handles[from.Handle].(string); ok {
		return text
	}
	return from.Data
}

func pick(from abi.Dict, names []string) (picked abi.Dict) {
	for _, name := range names {
		if v, ok := from.Get(name); ok {
			picked.Set(name, v)
		}
	}
	return picked
}

// digest returns "" for an algorithm that it lacks.
func digest(algorithm, data string) string {
	create, ok := map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	}[algorithm]
	if !ok {
		return ""
	}
	h := create()
	h.Write([]byte(data))
	return hex.EncodeToString(h.Sum(nil))
}

func parseJSON(text string) (any, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, err
	}
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	return nextValue(d), nil
}

// nextValue reads from a valid document, keeping the order of keys.
func nextValue(d *json.Decoder) any {
	token, _ := d.Token()
	switch token := token.(type) {
	case json.Number:
		if n, err := token.Int64(); err == nil {
			return int(n)
		}
		f, _ := token.Float64()
		return f
	case json.Delim:
		items := []any{}
		for d.More() {
			items = append(items, nextValue(d))
		}
		if end, _ := d.Token(); end == json.Delim('}') {
			return abi.DictOf(items...)
		}
		return items
	}
	return token
}
