package rolling

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/sdk/sdktest"
)

func init() { sdk.Register(Plugins...) }

func fleetOf(zones string) sdktest.Fleet {
	f := sdktest.Fleet{Steps: 2, Handlers: map[string]func(string) abi.Handled{"drain": nil, "undrain": nil, "back": nil}}
	for i, zone := range strings.Split(zones, "") {
		f.Members = append(f.Members, sdktest.Member{Name: string(rune('a' + i)), Variables: abi.DictOf("zone", zone)})
	}
	return f
}

func waves(r sdktest.Rollout) (all []string) {
	for _, d := range r.Decisions {
		if strings.HasPrefix(d, "wave:") {
			_, hosts, _ := strings.Cut(d, "[")
			all = append(all, "["+hosts)
		}
	}
	return all
}

func TestWaves(t *testing.T) {
	for name, tc := range map[string]struct {
		zones   string
		options abi.Dict
		want    string
	}{
		"one at a time":           {"xxx", nil, "[a] [b] [c]"},
		"the last size repeats":   {"xxxxxxxx", abi.DictOf("waves", []any{"1", " 40 % "}), "[a] [b c d] [e f g] [h]"},
		"a share is at least one": {"xx", abi.DictOf("waves", []any{"1%"}), "[a] [b]"},
		"zones take turns":        {"xxXyyz", abi.DictOf("waves", []any{"100%"}, "spread", "zone"), "[a d f] [b e] [c]"},
	} {
		r, err := new(sdktest.Host).Strategy("rolling", tc.options, fleetOf(tc.zones))
		if got := strings.Join(waves(r), " "); err != nil || got != tc.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, tc.want)
		}
	}
}

func TestFaultsInOptionsTouchNoHost(t *testing.T) {
	for want, options := range map[string]abi.Dict{
		`waves has the size "0"`:                   abi.DictOf("waves", []any{"0"}),
		`waves has the size "1.5"`:                 abi.DictOf("waves", []any{"1.5"}),
		`waves has the size "NaN%"`:                abi.DictOf("waves", []any{"NaN%"}),
		`waves is empty`:                           abi.DictOf("waves", []any{}),
		`max_failures is "-1"`:                     abi.DictOf("max_failures", "-1"),
		`settle is -1`:                             abi.DictOf("settle", -1.0),
		`retry_unreachable has tries: "2"`:         abi.DictOf("retry_unreachable", abi.DictOf("tries", 2)),
		`retry_unreachable has delay: "1m"`:        abi.DictOf("retry_unreachable", abi.DictOf("delay", "1m")),
		`check: the play has no handler "well"`:    abi.DictOf("check", "well"),
		`the variable "rack", which a does not`:    abi.DictOf("spread", "rack"),
		`the variable "leads", which no host has`:  abi.DictOf("last", "leads"),
		`which on a is neither true nor false`:     abi.DictOf("last", "zone"),
		`the group "db", which the inventory does`: abi.DictOf("order", []any{"db"}),
		`which has no hours`:                       abi.DictOf("window", "Mon-Fri"),
		`whose hours are not two times`:            abi.DictOf("window", "22:00-25:00"),
		`whose days are not names`:                 abi.DictOf("window", "Mo-Fr 22:00-23:00"),
		`which closes when it opens`:               abi.DictOf("window", "1:00-01:00"),
		`window: the time zone "Europe/Bonn"`:      abi.DictOf("window", "1:00-2:00 Europe/Bonn"),
	} {
		options.Set("before", "drain")
		r, err := new(sdktest.Host).Strategy("rolling", options, fleetOf("xy"))
		if err == nil || !strings.Contains(err.Error(), want) || len(r.Began)+len(r.Handled) > 0 {
			t.Errorf("%v: got %v after %v; want %s", options, err, r.Handled, want)
		}
	}
}

func TestWindow(t *testing.T) {
	for _, tc := range []struct{ window, now, begins string }{
		{"Mon-Fri 22:00-04:00 Europe/Berlin", "2027-03-10T21:30:00Z", "2027-03-10T21:30:00Z"}, // open
		{"Mon-Fri 22:00-04:00 Europe/Berlin", "2027-03-13T02:59:00Z", "2027-03-13T02:59:00Z"}, // Friday's, on Saturday
		{"Mon-Fri 22:00-04:00 Europe/Berlin", "2027-03-13T03:00:00Z", "2027-03-15T21:00:00Z"},
		{"Mon-Fri 22:00-04:00 Europe/Berlin", "2027-03-27T12:00:00Z", "2027-03-29T20:00:00Z"}, // summer time begins meanwhile
		{"Mon-Fri 22:00-04:00 Europe/Berlin", "2027-10-30T12:00:00Z", "2027-11-01T21:00:00Z"}, // and ends
		{" saturday - MON , wed  8:00 – 24:00  UTC ", "2027-03-09T12:00:00Z", "2027-03-10T08:00:00Z"},
		{"01:00-02:00 Etc/GMT-1", "2027-03-09T12:00:00Z", "2027-03-10T00:00:00Z"},
	} {
		now, _ := time.Parse(time.RFC3339, tc.now)
		h := sdktest.Host{Start: now}
		r, err := h.Strategy("rolling", abi.DictOf("window", tc.window), fleetOf("x"))
		if got := now.Add(r.Began["a"]).Format(time.RFC3339); err != nil || got != tc.begins {
			t.Errorf("%q at %s: began at %s, %v; want %s", tc.window, tc.now, got, err, tc.begins)
		}
	}
}

func TestUnreachableHostsAreTriedAgain(t *testing.T) {
	options := abi.DictOf("retry_unreachable", abi.DictOf("times", "2", "delay", 30))
	for outages, want := range map[int]abi.HostOutcome{2: abi.OK, 3: abi.Unreachable} {
		f := fleetOf("xx")
		f.Members[0].UnreachableAt, f.Members[0].RecoversAfter = 2, outages
		var h sdktest.Host
		r, err := h.Strategy("rolling", options, f)
		if _, begun := r.Began["b"]; err != nil || r.Outcomes["a"] != want || begun != (want == abi.OK) || h.Elapsed.Truncate(time.Minute) != time.Minute {
			t.Errorf("%d outages: got %+v after %v, %v", outages, r, h.Elapsed, err)
		}
	}
}

func TestRollbackReachesEarlierBatches(t *testing.T) {
	f := fleetOf("xxxxx")
	f.Serial, f.Members[3].FailsAt = 2, 2
	options := abi.DictOf("rollback", "back", "waves", []any{"2"})
	r, err := new(sdktest.Host).Strategy("rolling", options, f)
	if want := []string{"back c", "back d", "back a", "back b"}; err != nil || !r.RolledBack || !slices.Equal(r.Handled, want) {
		t.Fatalf("got %+v, %v; want %v", r, err, want)
	}
	f.Resumes, f.Members[3].FailsAt = &r, 0
	if again, err := new(sdktest.Host).Strategy("rolling", options, f); err != nil || !again.RolledBack || len(again.Began)+len(again.Handled) > 0 {
		t.Errorf("resumed: got %+v, %v", again, err)
	}
}

func TestAResumedRunFinishesTheBrokenWaveFirst(t *testing.T) {
	f := fleetOf("xxx")
	f.Members[1].FailsAt = 2
	options := abi.DictOf("before", "drain", "after", "undrain", "approve", "each")
	questions := 0
	h := sdktest.Host{Answer: func(op abi.Op) error {
		op.(*abi.Ask).Approved = true
		questions++
		return nil
	}}
	first, err := h.Strategy("rolling", options, f)
	if err != nil || first.Marks["b"] != failed || first.Stopped != "b failed at its tasks" {
		t.Fatalf("got %+v, %v", first, err)
	}
	f.Resumes, f.Members[1].FailsAt = &first, 0
	r, err := h.Strategy("rolling", options, f)
	if want := []string{"drain b", "undrain b", "drain c", "undrain c"}; err != nil || !slices.Equal(r.Handled, want) || questions != 2 {
		t.Errorf("resumed: got %+v after %d questions, %v; want %v", r, questions, err, want)
	}
}

func TestAResumedRollbackFinishesTheWaveThatIsOutFirst(t *testing.T) {
	f := fleetOf("xxx")
	f.Resumes = &sdktest.Rollout{
		Marks: map[string]string{"a": updated, "b": rollingBack, "c": stuck},
		State: map[string]any{reasonKey: "c failed", batchKey: 1, waveOfKey + "a": 1, waveOfKey + "b": 2, waveOfKey + "c": 3},
	}
	r, err := new(sdktest.Host).Strategy("rolling", abi.DictOf("rollback", "back"), f)
	if want := []string{"back b", "back a", "back c"}; err != nil || !slices.Equal(r.Handled, want) {
		t.Errorf("got %v, %v; want %v", r.Handled, err, want)
	}
}
