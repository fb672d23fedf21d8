package service

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

var on, off = sdk.Optional[bool]{Value: true, Set: true}, sdk.Optional[bool]{Set: true}

// The differential suites have the states in which a unit can be held still.
func TestAUnitBetweenStates(t *testing.T) {
	for _, tc := range [][3]string{
		{"deactivating", "stopped", "stop"}, {"deactivating", "started", "start"},
		{"reloading", "stopped", "stop"}, {"reloading", "started", ""}, {"reloading", "restarted", "restart"},
	} {
		task := systemd{state: tc[1]}
		if verbs, err := task.plan(unit{known: true, properties: abi.DictOf("ActiveState", tc[0])}); err != nil || strings.Join(verbs, " ") != tc[2] {
			t.Errorf("%q: got %q, %v", tc, verbs, err)
		}
	}
}

func TestPropertiesSpanLines(t *testing.T) {
	got := parseProperties("ExecStart={ argv[]=sh -c a\nb=c ; }\nDescription={ x\nId=x\nId=y\n")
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
		{0, "stopwatch is running.\n", on},
		{0, "stopwatch is not running\n", off},
		{3, "", off},
		{0, "one stopped\ntwo running\n", on},
		{64, "usage\n", sdk.Optional[bool]{}},
	} {
		if got := readStatus("stopwatch", tc.status, tc.output); got != tc.want {
			t.Errorf("%+v: got %v", tc, got)
		}
	}
}

func TestEnablersThatDebianLacks(t *testing.T) {
	for want, tc := range map[string]struct {
		task   service
		survey string
	}{
		"[[chkconfig x off]]":           {service{enabled: off}, "enabler chkconfig\nstarts 3"},
		"[[chkconfig --level 35 x on]]": {service{enabled: on, runlevels: []string{"3", "5"}}, "enabler chkconfig\nstarts 3"},
		"[[insserv -r x]]":              {service{enabled: off}, "enabler insserv\nstarts 3"},
		"[]":                            {service{enabled: on}, "enabler insserv\nstarts 3"},
	} {
		tc.task.name = "x"
		found := parseSurvey(tc.survey)
		if got, err := (scriptTask{service: &tc.task}).planBoot(condition{script: found, enabled: found.enabled()}); err != nil || fmt.Sprint(got) != want {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
}

func TestChkconfigListing(t *testing.T) {
	got := parseServices("\fchkconfig\nnetwork 0 0:off 2:on 3:on\nnetconsole 3 0:off 2:on 3:off\n")
	want := abi.DictOf(
		"netconsole", abi.DictOf("name", "netconsole", "state", "stopped", "source", "sysv", "status", "disabled"),
		"network", abi.DictOf("name", "network", "state", "running", "source", "sysv", "status", "enabled"))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
