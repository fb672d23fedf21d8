package abi

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

func encode(t testing.TB, m Named) string {
	t.Helper()
	data, err := Append(nil, 7, 0, m)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func decode(data string, m Message) error {
	e, _, err := Next(data)
	if err != nil {
		return err
	}
	return e.Read(m)
}

var samples = []Named{
	&Write{Path: "/\xff", Content: Content{Handle: 1 << 40, Raw: true}, If: &Unchanged{}, Validate: []string{"", "%s"},
		Attrs: Attrs{Mode: new(0), Modified: time.Unix(0, 0).UTC(), Accessed: time.Unix(-5, 7).UTC()}},
	&Exec{Stdin: &Content{}, Timeout: 1500 * time.Millisecond},
	&Report{Events: []HostEvent{{}, {Host: 70000, Step: []byte{0, 0xff}, Outcome: Failed}}},
	&Finish{Err: &Error{Code: "x", Message: "y", Remedy: "z"}, Outputs: []any{
		nil, true, false, 23, 24, 256, -1, math.MinInt, math.MaxInt, 0.5, math.Inf(-1), "é", "\x80", Handle(3), []any{}, Dict{{2, nil}, {"a", Dict{}}},
	}},
	&Finish{Manifest: &Manifest{Name: "acme", Version: "1.0.0", Needs: Grants{Paths: []string{"/a/**"}, Commands: [][]string{{"a", ""}, {}, {"b"}}}}},
	&Finish{Manifest: &Manifest{Needs: Grants{HTTP: []string{"h"}}, Plugins: []Declaration{{Name: "n", Args: []Arg{{Default: false}, {Default: 0}}}}}},
}

func fresh(m Named) Named { return reflect.New(reflect.TypeOf(m).Elem()).Interface().(Named) }

func TestRoundTrip(t *testing.T) {
	for _, want := range samples {
		got := fresh(want)
		if err := decode(encode(t, want), got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, %v\nwant %#v", got, err, want)
		}
	}
}

func TestAReplyLeavesTheRequestAlone(t *testing.T) {
	op := Read{Path: "/a", Data: "stale", Outcome: Outcome{errors.New("stale")}}
	for _, answer := range []Read{{Path: "/b", SHA1: "1"}, {Outcome: Outcome{ErrNotFound}}} {
		data, _ := AppendReply(nil, 1, 2, &answer)
		e, _, _ := Next(string(data))
		if err := e.ReadReply(&op); err != nil || op.Path != "/a" || op.Data != "" || op.SHA1 != answer.SHA1 || !errors.Is(op.Err, answer.Err) {
			t.Errorf("got %+v, %v after the reply %+v", op, err, answer)
		}
	}
}

func TestReading(t *testing.T) {
	const finish = "\x84\x07\x00\x66finish"
	for name, tc := range map[string]struct{ body, fault string }{
		"the specification's example": {"\xa1\x66result\xa1\x64ping\x64pong", ""},
		"unknown and null fields":     {"\xa3\x61x\x82\xa0\xc6\x01\x65error\xf6\x46result\xb8\x01\x44ping\x78\x04pong", ""},
		"no map":                      {"\x80", "body is a map"},
		"a key that is no string":     {"\xa1\x01\x01", "expected a string"},
		"another tag":                 {"\xa1\x67outputs\x81\xc1\x01", "expected a handle"},
		"a short float":               {"\xa1\x67outputs\x81\xf9\x00\x00", "a simple value"},
		"a huge integer":              {"\xa1\x67outputs\x81\x1b\xff\x00\x00\x00\x00\x00\x00\x00", "out of range"},
		"a huge string":               {"\xa1\x61x\x7b\xff\xff\xff\xff\xff\xff\xff\xff", "ends too early"},
		"too many items":              {"\xa1\x61x\x9a\x00\x80\x00\x00" + strings.Repeat("\x00", MaxItems), "more than 8388608 items"},
	} {
		var m Finish
		err := decode(finish+tc.body, &m)
		if tc.fault == "" && (err != nil || m.Result.At("ping") != "pong") || tc.fault != "" && (err == nil || !strings.Contains(err.Error(), tc.fault)) {
			t.Errorf("%s: got %+v, %v", name, m, err)
		}
	}
}

// FuzzDecode checks that no input panics, and that what is accepted can be written
// and then reads the same again.
func FuzzDecode(f *testing.F) {
	for _, m := range samples {
		f.Add(encode(f, m))
	}
	f.Fuzz(func(t *testing.T, data string) {
		for _, sample := range samples {
			first, second := fresh(sample), fresh(sample)
			if decode(data, first) != nil {
				continue
			}
			written := encode(t, first)
			if err := decode(written, second); err != nil || encode(t, second) != written {
				t.Errorf("%#v became %#v, %v", first, second, err)
			}
		}
	})
}

// FuzzValue checks that reading a value and stepping over it agree on where it ends, that
// no shorter input passes for it, and that it is written in a form that reads the same.
func FuzzValue(f *testing.F) {
	f.Add("\x88\xf6\xf5\x18\x18\x3b\x7f\xff\xff\xff\xff\xff\xff\xff\x62é\x41\x80\xc6\x03\xfb\x7f\xf8\x00\x00\x00\x00\x00\x01")
	f.Add("\xb9\x00\x02\x02\x80\x78\x01a\xa1\xa0\x9a\x00\x00\x00\x01\x20 and more")
	f.Add(strings.Repeat("\x81", MaxDepth) + "\x00")
	rewrite := func(data string) (written string, end int, err error) {
		d, e := decoder{data: data}, encoder{}
		e.value(d.value(0), 0)
		return string(e.buf), d.at, errors.Join(d.err, e.err)
	}
	f.Fuzz(func(t *testing.T, data string) {
		reading, stepping := decoder{data: data}, decoder{data: data}
		if reading.value(0); reading.err != nil {
			return
		}
		item := stepping.raw()
		if stepping.err != nil || len(item) != reading.at {
			t.Fatalf("reading took %d bytes, and stepping %d, %v", reading.at, len(item), stepping.err)
		}
		if _, _, err := rewrite(item[:len(item)-1]); err == nil {
			t.Fatal("it is accepted without its last byte")
		}
		first, _, err := rewrite(item)
		second, end, again := rewrite(first)
		if err := errors.Join(err, again); err != nil || second != first || end != len(first) || len(first) > len(item) {
			t.Fatalf("%x is written as %x, and then as %x, %v", item, first, second, err)
		}
	})
}
