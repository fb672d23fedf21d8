package transport

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/powershell"
)

// This file and the next say which function of the PowerShell library performs
// each operation, and with what.

type args = powershell.Args

// plan returns the task that performs op.
func plan(op Op) (t *task, err error) {
	if err := checkWindows(op); err != nil {
		return nil, err
	}
	switch op := op.(type) {
	case *Exec:
		t, err = planExec(op)
	case *PowerShell:
		t, err = planScript(op)
	case *Stat:
		t = planStat(op)
	case *List:
		t = planList(op)
	case *Glob:
		t = newTask("Send-Matches", op.Pattern, args{"Pattern": op.Pattern})
		t.Result = &op.Paths
	case *Expand:
		t = newTask("Expand-Text", "", args{"Text": op.Text, "Variables": list(op.Env)})
		t.Result = &textResult{&op.Expanded}
	case *Read:
		t = planRead(op)
	case *Write:
		t, err = planWrite(op)
	case *Mkdir:
		t = newTask("New-Folder", op.Path, args{"Path": op.Path, "Times": windowsTimes(op.Attrs)})
	case *Remove:
		t = newTask("Remove-Tree", op.Path, args{"Path": op.Path})
	case *Link:
		t = newTask("New-Link", op.Path, args{"Path": op.Path, "Temporary": beside(op.Path), "Target": op.Target, "Hard": op.Hard})
	case *Change:
		if len(op.More) > 0 {
			err = errors.ErrUnsupported
		}
		t = newTask("Set-Times", op.Path, args{"Path": op.Path, "Follow": op.Follow, "Times": windowsTimes(op.Attrs)})
	case *Poll:
		err = errNoJobs
	case *Dial:
		err = unsupported("a network connection from the target")
	default:
		err = foreign(op)
	}
	if err != nil {
		return nil, err
	}
	t.op, t.Halts = op, Halts(op)
	return t, nil
}

func newTask(function, subject string, a args) *task {
	return &task{Step: powershell.Step{Function: function, Args: a}, subject: subject}
}

type textResult struct{ Text *string }

func list(texts []string) []any {
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return items
}

func unsupported(what string) error {
	return &remoteError{what + " is not supported through PowerShell", errors.ErrUnsupported}
}

var errNoJobs = unsupported("async")

// checkWindows is [check], and refuses what Windows has no place for.
func checkWindows(op Op) error {
	var attrs abi.Attrs
	var algorithm string
	switch op := op.(type) {
	case *Exec:
		// Names such as ProgramFiles(x86) are usual here.
		return errors.Join(checkVariables(op.Env), checkText(op.Argv...), checkText(op.Script, op.Shell, op.Dir))
	case *PowerShell:
		return checkVariables(op.Env)
	case *Expand:
		return checkVariables(op.Env)
	case *Glob:
		if strings.Contains(op.Pattern, "[!") {
			return unsupported("[!...] in a pattern")
		}
	case *Remove:
		// Windows drops a name's last dots and spaces, and takes C: for a working folder.
		path := strings.TrimRight(op.Path, `/\`)
		if name := path[strings.LastIndexAny(path, `/\`)+1:]; op.Path != "" && (strings.Trim(name, ". ") == "" || len(name) == 2 && name[1] == ':') {
			return fmt.Errorf("refusing to remove %s: name the folder itself, and not a drive", op.Path)
		}
	case *Stat:
		algorithm = op.Checksum
	case *List:
		algorithm = op.Checksum
	case *Write:
		attrs = op.Attrs
	case *Mkdir:
		attrs = op.Attrs
	case *Change:
		attrs = op.Attrs
	}
	switch {
	case algorithm == "sha224":
		return unsupported("the checksum sha224")
	case attrs.Mode != nil || attrs.Owner != "" || attrs.Group != "":
		return unsupported("setting a mode, owner or group")
	}
	return check(op)
}

func checkVariables(env []string) error {
	for _, variable := range env {
		if strings.Index(variable, "=") < 1 {
			return errors.New("an environment variable has no name")
		}
	}
	return checkText(env...)
}

// ticks are .NET's times: tenths of a microsecond since the year 1.
type ticks int64

const ticksPerSecond, secondsBeforeUnix = 10_000_000, 62_135_596_800

func (t ticks) time() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.Unix(int64(t/ticksPerSecond-secondsBeforeUnix), int64(t%ticksPerSecond*100))
}

// windowsTimes returns the argument of Set-Times, in which a zero time is 0.
func windowsTimes(a abi.Attrs) any {
	if a.Accessed.IsZero() && a.Modified.IsZero() {
		return nil
	}
	count := func(t time.Time) int64 {
		return (t.Unix()+secondsBeforeUnix)*ticksPerSecond + int64(t.Nanosecond()/100)
	}
	return args{"Accessed": count(a.Accessed), "Modified": count(a.Modified)}
}

// A windowsEntry is what Get-Entry returns.
type windowsEntry struct {
	abi.Entry
	Accessed, Modified, Changed ticks
}

func (e windowsEntry) entry() abi.Entry {
	e.Entry.Accessed, e.Entry.Modified, e.Entry.Changed = e.Accessed.time(), e.Modified.time(), e.Changed.time()
	return e.Entry
}

func planStat(op *Stat) *task {
	t := newTask("Send-Entry", op.Path, args{"Path": op.Path, "Follow": op.Follow, "Checksum": op.Checksum})
	found := windowsEntry{Entry: abi.Entry{Path: op.Path}}
	t.Result, t.then = &found, func() error {
		op.Entry = found.entry()
		return nil
	}
	return t
}

// maxAnswer is the most that a listing or a script's output may take.
const maxAnswer = 256 << 20

func planList(op *List) *task {
	t := newTask("Send-Listing", op.Path, args{"Path": op.Path, "Depth": op.Depth, "Follow": op.Follow, "Checksum": op.Checksum})
	var folders bytes.Buffer
	out := &sink{w: &folders, limit: maxAnswer}
	t.Stdout, t.then = out, func() error {
		op.Entries = nil
		for d := json.NewDecoder(&folders); out.err == nil && d.More(); {
			var found []windowsEntry
			out.err = d.Decode(&found)
			for _, e := range found {
				op.Entries = append(op.Entries, e.entry())
			}
		}
		slices.SortFunc(op.Entries, func(a, b abi.Entry) int { return cmp.Compare(a.Path, b.Path) })
		return out.err
	}
	return t
}

func planRead(op *Read) *task {
	t := newTask("Send-File", op.Path, args{"Path": op.Path, "Limit": int64(op.Limit)})
	var sent string
	out, received := &sink{w: op.To, limit: int64(op.Limit)}, sha256.New()
	t.Stdout, t.Result = io.MultiWriter(out, received), &textResult{&sent}
	t.then = func() error {
		if hex.EncodeToString(received.Sum(nil)) != sent {
			return fmt.Errorf("%s: %w", op.Path, errDamaged)
		}
		return out.err
	}
	return t
}

func planWrite(op *Write) (*task, error) {
	temporary := beside(op.Path) + op.extension(op.Path[strings.LastIndexAny(op.Path, `/\`)+1:])
	t := newTask("Write-File", op.Path, args{
		"Path": op.Path, "Temporary": temporary, "From": op.From, "Backup": op.Backup, "Unsafe": op.Unsafe, "Times": windowsTimes(op.Attrs),
	})
	t.Result, t.sum = &textResult{&op.BackupPath}, func(sum string) { t.Args["Sum"] = sum }
	if op.From == "" {
		t.content = op.Content
	}
	if op.If != nil {
		t.Args["Expected"] = op.If.SHA1
	}
	if len(op.Validate) == 0 {
		return t, nil
	}
	argv := slices.Clone(op.Validate)
	for i := range argv {
		argv[i] = strings.ReplaceAll(argv[i], "%s", temporary)
	}
	line, err := powershell.CommandLine(argv[0], argv[1:])
	t.Args["Validate"] = args{"Program": argv[0], "Line": line, "Variables": list(op.Env)}
	return t, err
}

// beside returns an unused name in the folder of path.
func beside(path string) string {
	return path[:strings.LastIndexAny(path, `/\`)+1] + temporaryPrefix + rand.Text()[:12]
}
