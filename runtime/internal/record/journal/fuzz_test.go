package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// readBack reads a journal as a resume does, and returns its tasks as lines of text.
func readBack(t *testing.T, folder Folder, data []byte) (run *Run, tasks []string) {
	path := filepath.Join(folder.Path, "fuzzed")
	if err := os.WriteFile(path, data, whole); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	r := newReader("fuzzed", folder.Keys)
	r.past = newHistory()
	if err := r.read(file); err != nil {
		if p, ok := errors.AsType[*problem.Problem](err); !ok || p.Pos.File != path || p.Remedy == "" {
			t.Fatalf("an error without a place or a remedy: %v", err)
		}
		return nil, nil
	}
	for _, play := range r.run.Plays {
		for _, task := range play.Tasks {
			values := value.Repr([]any{task.Output, task.Diffs})
			task.Output, task.Diffs = value.Dict{}, nil
			tasks = append(tasks, fmt.Sprintf("%d %d %q %+v %s", play.Number, play.Batch, play.Name, task, values))
		}
	}
	return r.run, tasks
}

// trusted reports whether a reading claims to be all that was recorded.
func trusted(run *Run) bool { return run != nil && !run.Gap && run.Locked == nil }

// FuzzVersion1 checks that sealing a journal changes nothing that it says, unless it
// then admits to a gap.
func FuzzVersion1(f *testing.F) {
	const start = `{"is":"run","version":1,"started":"2027-01-01T04:34:06Z","command":"run","operands":["site.yml"]}
{"is":"play","play":1,"name":"web","hosts":["a"],"at":8}
{"is":"task","task":1,"digest":"62","name":"shell","action":"shell","place":"site.yml:3"}
`
	const end = `{"is":"end","exit":2}` + "\n"
	for _, records := range []string{
		`{"is":"done","task":1,"host":"a","step":"02","status":"failed","redo":[0],"output":{"rc":1},"diffs":[{"after":{"$bytes":"/w=="}}]}`,
		`{"is":"start","task":1,"host":"a","item":1,"args":7}` + "\n" + `{"is":"result","task":1,"host":"a","item":1,"args":7,"value":{"changed":true}}`,
		`{"is":"done","task":1,"host":"a","status":"ok"}` + "\n" + `{"is":"resu` + "\n" + start + `{"is":"done","task":1,"host":"a","status":"changed"}`,
		`{"is":"input","play":1,"host":"a","name":"now","value":{"$time":["2027-01-01T04:34:06Z",false,true]}}`,
		`{"is":"input","host":"a","aftermath":true,"status":"changed"}`,
	} {
		f.Add([]byte(start + records + "\n" + end))
	}
	folder := newFolder(f)
	box, err := folder.Keys.NewBox()
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before, want := readBack(t, folder, data)
		var sealed bytes.Buffer
		if err := convertLines(&sealed, bytes.NewReader(data), box); err != nil {
			t.Fatal(err)
		}
		after, got := readBack(t, folder, sealed.Bytes())
		if trusted(after) && laidOutAsWritten(data) && (!trusted(before) || !slices.Equal(got, want)) {
			t.Fatalf("sealed, it says %q\nand before, %q in %+v", got, want, before)
		}
	})
}

// laidOutAsWritten reports whether each whole record begins with its kind, and has no
// two names that encoding/json would take for one.
func laidOutAsWritten(data []byte) bool {
	for text := range bytes.Lines(data) {
		var fields map[string]any
		if json.Unmarshal(text, &fields) != nil {
			continue
		}
		if kind, _ := fields["is"].(string); !is(text, kind) {
			return false
		}
		for name := range fields {
			if name != strings.ToLower(name) || bytes.Count(text, []byte(`"`+name+`":`)) > 1 {
				return false
			}
		}
	}
	return true
}

// FuzzVersion2 overwrites a part of one line of a sealed journal. The reader must notice
// damage to what is sealed, and must not take a journal that is cut there for a finished one.
func FuzzVersion2(f *testing.F) {
	folder := newFolder(f)
	written, err := os.ReadFile(recordEverything(f, folder))
	if err != nil {
		f.Fatal(err)
	}
	lines := slices.Collect(bytes.Lines(written))
	for i := range lines {
		f.Add(uint8(i), uint16(9), []byte("AAAA"))
		f.Add(uint8(i), uint16(20), []byte("\x00\n"))
	}
	f.Fuzz(func(t *testing.T, number uint8, fromEnd uint16, damage []byte) {
		intact, want := readBack(t, folder, written)
		if !trusted(intact) || len(want) == 0 {
			t.Fatalf("undamaged, it reads as %+v", intact)
		}
		n := int(number) % len(lines)
		line := lines[n]
		column := len(line) - 1 - int(fromEnd)%len(line)
		at := len(slices.Concat(lines[:n]...)) + column

		if run, got := readBack(t, folder, written[:at]); run != nil && (run.End != nil || len(got) > len(want) || !slices.Equal(got, want[:len(got)])) {
			t.Fatalf("cut at %d, it says %q in %+v", at, got, run)
		}

		damaged := slices.Clone(written)
		copy(damaged[at:], damage)
		run, got := readBack(t, folder, damaged)
		_, sealed, _ := bytes.Cut(line, []byte(`"sealed":"`))
		inSealed := column >= len(line)-len(sealed) && column+len(damage) <= len(line)-len("\"}\n") && !bytes.ContainsRune(damage, '"')
		if inSealed && trusted(run) && !slices.Equal(got, want) {
			t.Fatalf("it says %q, want %q or a gap", got, want)
		}
	})
}

// FuzzValue checks that whatever is read as a value is stored and read again unchanged.
func FuzzValue(f *testing.F) {
	f.Add([]byte(`[null,true,-1,1e0,123456789012345678901234567890,"é\u0000",{"a":{"$float":"NaN"}},{"$bytes":"/w=="}]`))
	f.Add([]byte(`{"$pairs":[{"$tuple":[1]},2,"$a",{"$clock":["1900-01-01T04:34:06.5+01:00",false,true]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		want, err := decodeValue(data)
		if err != nil {
			return
		}
		stored, ok := encodeValue(want)
		got, err := decodeValue(stored)
		if !ok || err != nil || !json.Valid(stored) || value.Repr(got) != value.Repr(want) {
			t.Fatalf("%s is stored as %s, and read as %s, %v", value.Repr(want), stored, value.Repr(got), err)
		}
	})
}
