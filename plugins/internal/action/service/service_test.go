package service

import (
	"strings"
	"testing"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

var yes, no = sdk.Optional[bool]{Value: true, Set: true}, sdk.Optional[bool]{Set: true}

func TestSystemdPlan(t *testing.T) {
	loaded := func(active, fileState string) unit {
		return unit{properties: parseProperties("LoadState=loaded\nActiveState=" + active + "\n"), fileState: fileState}
	}
	for name, tc := range map[string]struct {
		task  systemd
		found unit
		want  string
	}{
		"starts and enables":      {systemd{state: "started", enabled: yes}, loaded("failed", "disabled"), "enable start"},
		"leaves one that starts":  {systemd{state: "started", enabled: yes}, loaded("activating", "static"), ""},
		"waits for a stop":        {systemd{state: "stopped", enabled: no}, loaded("deactivating", "enabled"), "disable stop"},
		"leaves a stopped one":    {systemd{state: "stopped"}, loaded("inactive", "enabled"), ""},
		"restarts":                {systemd{state: "restarted"}, loaded("active", "enabled"), "restart"},
		"reloads":                 {systemd{state: "reloaded"}, loaded("active", "enabled"), "reload"},
		"starts, not reloads":     {systemd{state: "reloaded"}, loaded("inactive", "enabled"), "start"},
		"enables for good":        {systemd{enabled: yes}, loaded("active", "enabled-runtime"), "enable"},
		"only enables in chroot":  {systemd{state: "started", enabled: yes}, unit{offline: true, fileState: "disabled"}, "enable"},
		"fails without a systemd": {systemd{state: "started"}, unit{fileState: "enabled", complaint: "no bus"}, "Service is in unknown state: no bus"},
		"no such unit": {systemd{name: "x", state: "stopped"}, unit{properties: parseProperties("LoadState=not-found\nActiveState=inactive\nLoadError=e\n")},
			"Could not find the requested service x: host"},
		"a bad unit": {systemd{name: "x", state: "started"}, unit{properties: parseProperties("LoadState=bad-setting\nLoadError=e\n")},
			"Error loading unit file 'x': e"},
		"a masked one stays stopped": {systemd{state: "stopped"}, unit{properties: parseProperties("LoadState=masked\nActiveState=inactive\nLoadError=e\n")}, ""},
	} {
		verbs, err := tc.task.plan(tc.found)
		if err != nil {
			verbs = []string{err.Error()}
		}
		if got := strings.Join(verbs, " "); got != tc.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPropertiesSpanLines(t *testing.T) {
	got := parseProperties("ExecStart={ argv[]=sh -c a\nb=c ; }\nDescription={ x\nId=y\n")
	if len(got) != 3 || got.At("ExecStart") != "{ argv[]=sh -c a\nb=c ; }" || got.At("Id") != "y" {
		t.Errorf("got %q", got)
	}
}

func TestReadStatus(t *testing.T) {
	for _, tc := range []struct {
		status int
		output string
		want   sdk.Optional[bool]
	}{
		{0, "stopwatch is running.\n", yes},
		{0, "stopwatch is not running\n", no},
		{0, " * status: crashed\n", no},
		{3, "", no},
		{0, "one stopped\ntwo running\n", yes},
		{64, "usage\n", sdk.Optional[bool]{}},
	} {
		if got := readStatus("stopwatch", tc.status, tc.output); got != tc.want {
			t.Errorf("%+v: got %v", tc, got)
		}
	}
}

func TestScriptPlan(t *testing.T) {
	for _, tc := range []struct {
		task         service
		survey, want string
	}{
		{service{enabled: yes, state: "restarted"}, "exists rc-update", "rc-update add x default; restart"},
		{service{enabled: no}, "exists chkconfig enabled", "chkconfig x off; "},
		{service{enabled: yes, state: "restarted"}, "exists update-rc.d disabled", "update-rc.d x enable; stop start"},
		{service{state: "started"}, "exists", "failed determining service state, possible typo of service name?"},
	} {
		tc.task.name = "x"
		c, err := tc.task.plan(parseSurvey(tc.survey))
		got := ""
		for _, command := range append(c.enable, c.verbs) {
			got += "; " + strings.Join(command, " ")
		}
		if got = got[2:]; err != nil {
			got = err.Error()
		}
		if got != tc.want {
			t.Errorf("%s: got %q", tc.survey, got)
		}
	}
}

func TestParseServices(t *testing.T) {
	var got []string
	for _, pair := range parseServices(" [ + ]  cron\n [ ? ]  hwclock.sh\n" +
		"\fa.service loaded active running A\nb.service loaded failed failed B\nc.service not-found inactive dead c\n" +
		"\fa.service enabled enabled\nb.service enabled\nd@.service static -\ne.service disabled\n" +
		"\f sshd [  started  ]\n ntpd [  stopped  ]\n\f sshd | default\n") {
		s := pair.Value.(abi.Dict)
		got = append(got, sdk.Sprintf("%s %s %s %s", s.At("name"), s.At("state"), s.At("status"), s.At("source")))
	}
	want := `a.service running enabled systemd
b.service stopped failed systemd
c.service stopped not-found systemd
cron running <nil> sysv
d@.service unknown static systemd
e.service inactive disabled systemd
ntpd stopped disabled openrc
sshd started enabled openrc`
	if strings.Join(got, "\n") != want {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}
