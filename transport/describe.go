package transport

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/shell"
)

const (
	// maxArguments keeps a utility's command line within every system's limit.
	maxArguments = 96 << 10
	// maxListing bounds what is held of a description, or of a pattern's matches.
	maxListing = 256 << 20
)

// addStats adds the leading Stats that one stat process can serve, and returns
// how many they are.
func (b *batch) addStats(ops []Op, h hasher) int {
	first := ops[0].(*Stat)
	var stats []*Stat
	var words strings.Builder
	for _, op := range ops {
		stat, ok := op.(*Stat)
		if !ok || stat.Follow != first.Follow || stat.Checksum != first.Checksum || check(op) != nil || words.Len() > maxArguments {
			break
		}
		if stats = append(stats, stat); stat.Path != "" {
			words.WriteString(" " + word(stat.Path))
		}
	}
	end, command, needs := h.describer(first.Follow, first.Checksum)
	b.add(needs, "_dS="+end+"; "+command+words.String()+"; _dsay 0", func(ctx context.Context) error {
		found, err := b.describe(ctx, first, end, first.Checksum)
		if err != nil {
			return err
		}
		for _, stat := range stats {
			stat.Entry, stat.Err = found.entry(anchor(stat.Path), stat.Checksum)
			if stat.Follow && stat.Entry.Kind == abi.Symlink {
				stat.Entry = abi.Entry{Kind: abi.Absent, LinkTarget: stat.Entry.LinkTarget, Resolved: stat.Entry.Resolved}
			}
			stat.Entry.Path = stat.Path
		}
		return nil
	})
	return len(stats)
}

// A hasher is a shell function that takes checksums.
type hasher struct {
	function string
	needs    shell.Library
}

var allFiles, smallFiles = hasher{"_dhash", shell.Hash}, hasher{"_dhashsmall", shell.Hint}

// describer returns a _ddescribe command that lacks only its paths, and the text
// that is to end its records.
func (h hasher) describer(follow bool, checksum string) (end, command string, needs shell.Library) {
	flag, needs := "", shell.Describe
	if follow {
		flag = "-L"
	}
	if checksum != "" {
		checksum, needs = h.function+" "+checksum, needs|h.needs
	}
	return rand.Text()[:12], "_ddescribe " + shell.Join(flag, checksum), needs
}

func (b *batch) addList(op *List) {
	end, command, needs := allFiles.describer(op.Follow, op.Checksum)
	find := "find ."
	if op.Follow {
		find = "find -L ."
	}
	if op.Depth > 0 {
		find += " -maxdepth " + strconv.Itoa(op.Depth)
	}
	program := needs.Text() + "_dS=" + end + "\n" + command + ` "$@"; _drecord "z${_dS}z"`
	// Find's status 1 is no news: it comes if a file vanishes or a folder is closed
	// to it, which that folder's Access tells.
	text := fmt.Sprintf(`_dS=%s; if [ -d %[2]s ] && [ -r %[2]s ] && [ -x %[2]s ]; then (cd -P %[2]s && exec %s -exec %s sh {} +); `+
		`else _drecord e.; ls %[2]s/. 2>&1 >/dev/null; _drecord '' "z${_dS}z"; fi; _dsay $?`, end, word(op.Path), find, shell.Join(b.shells.sh, "-c", program))
	b.add(shell.Describe, text, func(ctx context.Context) error { return b.readList(ctx, op, end) })
}

// A description is what _ddescribe found, by path.
type description struct {
	entries map[string]*abi.Entry
	errors  map[string]string
	seen    []string // the paths that exist, in order
	err     error
}

func (b *batch) patienceFor(checksum string) time.Duration {
	if checksum != "" {
		return 24 * b.dialer.stall // a terabyte is hashed in silence
	}
	return b.dialer.stall
}

func (b *batch) describe(ctx context.Context, op Op, end, checksum string) (*description, error) {
	var text strings.Builder
	out := sink{w: &text, limit: maxListing}
	if _, err := b.look(ctx, op, &out, b.patienceFor(checksum)); err != nil {
		return nil, err
	}
	d := &description{entries: map[string]*abi.Entry{}, errors: map[string]string{}, err: out.err}
	if d.err == nil {
		d.err = d.parse(strings.Split(text.String(), end+"\n"))
	}
	return d, nil
}

func (d *description) parse(records []string) error {
	take := func() (record string) {
		if len(records) > 0 {
			record, records = records[0], records[1:]
		}
		return record
	}
	for hashed := 0; len(records) > 1; {
		switch record := take(); {
		case len(record) > 2 && record[0] == 'a':
			d.at(record[2:]).Access = int(record[1] & 7)
			d.seen = append(d.seen, record[2:])
		case strings.HasPrefix(record, "s"):
			if err := d.parseStat(record[1:]); err != nil {
				return err
			}
		case strings.HasPrefix(record, "l"):
			entry := d.at(record[1:])
			entry.LinkTarget, entry.Resolved = strings.TrimSuffix(take(), "\n"), strings.TrimSuffix(take(), "\n")
		case strings.HasPrefix(record, "L"):
			d.parseLinks(record[1:])
		case record == "e/":
			return errors.New(shell.Printable(take()))
		case strings.HasPrefix(record, "e"):
			d.errors[record[1:]] = take()
		case strings.HasPrefix(record, "c"):
			d.parseChecksums(record[1:], d.seen[hashed:])
			hashed = len(d.seen)
		default:
			return shell.ErrGarbled
		}
	}
	return nil
}

// unseen is the Access of a path that was made only after the shell had found it missing.
const unseen = -1

func (d *description) at(path string) *abi.Entry {
	if d.entries[path] == nil {
		d.entries[path] = &abi.Entry{Path: path, Access: unseen}
	}
	return d.entries[path]
}

// parseLinks takes in a record of several links. One that is not whole is followed by a record for each.
func (d *description) parseLinks(record string) {
	record, whole := strings.CutSuffix(record, "\x00whole")
	fields := strings.Split(record, "\x00")
	for i, n := 0, len(fields)/3; whole && i < n; i++ {
		entry := d.at(fields[i])
		entry.LinkTarget, entry.Resolved = fields[n+i], fields[2*n+i]
	}
}

var kinds = map[uint32]abi.FileKind{0o01: abi.FIFO, 0o02: abi.CharDevice, 0o04: abi.Directory, 0o06: abi.BlockDevice, 0o10: abi.File, 0o12: abi.Symlink, 0o14: abi.Socket}

func (d *description) parseStat(record string) error {
	fields := strings.SplitN(record, "|", 14)
	names := strings.SplitN(fields[len(fields)-1], ":", 3)
	if len(fields) != 14 || len(names) != 3 {
		return shell.ErrGarbled
	}
	var failure error
	number := func(text string, base int) uint64 {
		n, err := strconv.ParseUint(text, base, 64)
		if err != nil {
			failure = shell.ErrGarbled
		}
		return n
	}
	// A time is its whole seconds, and then some text that has their fraction.
	instant := func(text string) time.Time {
		whole, rest, _ := strings.Cut(text, " ")
		seconds, err := strconv.ParseInt(whole, 10, 64)
		if err != nil {
			failure = shell.ErrGarbled
		}
		_, fraction, _ := strings.Cut(rest, ".")
		fraction, _, _ = strings.Cut(fraction, " ")
		return time.Unix(seconds, int64(number((fraction + "000000000")[:9], 10)))
	}
	e, mode := d.at(names[2]), uint32(number(fields[0], 16))
	e.Kind, e.Mode = kinds[mode>>12], int(mode&0o7777)
	e.UID, e.GID, e.Size = int(number(fields[1], 10)), int(number(fields[2], 10)), int(number(fields[3], 10))
	e.Device, e.Inode, e.Links = number(fields[4], 10), number(fields[5], 10), number(fields[6], 10)
	e.Blocks, e.BlockSize = int(number(fields[7], 10)), int(number(fields[8], 10))
	e.Accessed, e.Modified, e.Changed = instant(fields[9]), instant(fields[10]), instant(fields[11])
	if strings.Count(fields[12], ":") >= 2 { // a stat that knows no labels prints a mark, or an excuse
		e.Context = fields[12]
	}
	e.Owner, e.Group = nameOr(names[0], e.UID), nameOr(names[1], e.GID)
	return failure
}

// nameOr gives an account that has no name its number, as ls does.
func nameOr(name string, id int) string {
	if name == "UNKNOWN" {
		return strconv.Itoa(id)
	}
	return name
}

var checksumEscapes = []*strings.Replacer{
	strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`),
	strings.NewReplacer(`\`, `\\`, "\n", `\n`), // before coreutils 9
}

// parseChecksums matches lines to paths, which are in the same order. A name may
// span lines, unless a backslash before the line says that it is escaped.
func (d *description) parseChecksums(lines string, paths []string) {
	for _, path := range paths {
		sum, rest, _ := strings.Cut(lines, " ")
		sum, escaped := strings.CutPrefix(sum, `\`)
		rest = strings.TrimLeft(rest, " *")
		spellings := []string{path}
		if escaped {
			spellings = []string{checksumEscapes[0].Replace(path), checksumEscapes[1].Replace(path)}
		}
		for _, spelling := range spellings {
			if after, ok := strings.CutPrefix(rest, spelling+"\n"); ok {
				d.at(path).Checksum, lines = sum, after
				break
			}
		}
	}
}

func (d *description) entry(path, checksum string) (abi.Entry, error) {
	e := d.entries[path]
	switch said := usualWords(d.errors[path]); {
	case d.err != nil:
		return abi.Entry{}, d.err
	case strings.HasSuffix(said, "Not a directory") || strings.HasSuffix(said, "No such file or directory"):
	case strings.Contains(said, "stat: ") && !strings.Contains(said, "File: "):
		return abi.Entry{}, targetError(path, said)
	}
	// Older uutils garble such a name, which must not make the path seem absent.
	if e != nil && e.Access != unseen && (e.Kind == "" && !utf8.ValidString(path) || e.Kind == abi.Symlink && e.LinkTarget == "") {
		return abi.Entry{}, targetError(path, "the target's utilities could not describe it; they may need names in UTF-8")
	}
	if e == nil || e.Kind == "" || e.Access == unseen {
		return abi.Entry{Kind: abi.Absent}, nil
	}
	if checksum != "" && e.Kind == abi.File && e.Access&4 != 0 && e.Checksum == "" {
		return *e, targetError(path, "no checksum: the file could not be read, or the target lacks "+checksum+"sum")
	}
	return *e, nil
}

func (d *description) list(checksum string) (entries []abi.Entry, err error) {
	for _, path := range d.seen {
		entry, err := d.entry(path, checksum)
		if err != nil {
			return nil, err
		}
		if entry.Path = strings.TrimPrefix(path, "./"); path != "." && entry.Kind != abi.Absent {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func sortEntries(entries []abi.Entry) {
	slices.SortFunc(entries, func(a, b abi.Entry) int { return strings.Compare(a.Path, b.Path) })
}

func (b *batch) addGlob(op *Glob) {
	var pattern strings.Builder
	for rest := op.Pattern; rest != ""; {
		i := strings.IndexAny(rest, "*?[]!-")
		if i < 0 {
			i = len(rest)
		}
		if i > 0 {
			pattern.WriteString(shell.Quote(rest[:i]))
		}
		pattern.WriteString(rest[i:min(i+1, len(rest))])
		rest = rest[min(i+1, len(rest)):]
	}
	text := "for _dp in " + pattern.String() + `; do [ -e "$_dp" ] || [ -L "$_dp" ] && printf '%s\0' "$_dp"; done; _dsay 0`
	b.add(0, text, func(ctx context.Context) error {
		var text strings.Builder
		out := sink{w: &text, limit: maxListing}
		if _, err := b.look(ctx, op, &out, b.dialer.stall); err != nil {
			return err
		}
		op.Paths, op.Err = nil, out.err
		for path := range strings.SplitSeq(text.String(), "\x00") {
			// Some shells match . and .. with ".*".
			if _, name := split(path); path == op.Pattern && path != "" || path != "" && name != "." && name != ".." {
				op.Paths = append(op.Paths, path)
			}
		}
		return nil
	})
}
