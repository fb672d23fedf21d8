package machine

import (
	"fmt"
	"testing"

	"github.com/drover-run/drover/sdk"
)

func TestAlternativesOnRedHat(t *testing.T) {
	g := parseGroup(`java - status is manual.
 link currently points to /jvm/11/java
/jvm/11/java - family jdk11 priority 1100
 follower jar: /jvm/11/jar
 follower man: (null)
/jvm/17/java - priority 1700
Current ` + "`best' version is /jvm/17/java.\n")
	for want, task := range map[string]alternatives{
		"[]":                             {state: "selected", family: "jdk11"},
		"[[--set java jdk17]]":           {state: "selected", family: "jdk17"},
		"[[--set java /jvm/17/java]]":    {state: "selected", path: "/jvm/17/java", link: "/bin/java"},
		"[[--auto java]]":                {state: "auto", path: "/jvm/11/java", priority: sdk.Optional[int]{Value: 1100, Set: true}},
		"[[--remove java /jvm/11/java]]": {state: "absent", path: "/jvm/11/java"},
		"[[--install /bin/java java /jvm/21/java 50 --family jdk17]]": {state: "present", path: "/jvm/21/java", link: "/bin/java", family: "jdk17"},
	} {
		task.name = "java"
		updates, err := task.plan(g, nil, true)
		var got [][]string
		for _, u := range updates {
			got = append(got, u.args)
		}
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%+v: got %v, %v; want %s", task, got, err, want)
		}
	}
}

func TestTimezoneWhereDebianCannotShowIt(t *testing.T) {
	for want, tc := range map[string]struct {
		task  timezone
		found map[string]string
	}{
		`true [] [{{/etc/sysconfig/clock ZONE "} Asia/Tokyo}]`:     {timezone{name: "Asia/Tokyo"}, map[string]string{"ZONE": `"UTC"`}},
		`true [] [{{/etc/sysconfig/clock TIMEZONE "} Asia/Tokyo}]`: {timezone{name: "Asia/Tokyo"}, map[string]string{"TIMEZONE": "UTC"}},
		`false [] []`: {timezone{"Etc/UTC", "UTC"}, map[string]string{"ZONE": `"Etc/UTC"`}},
		`false [[hwclock --systohc --localtime]] [{{/etc/default/rcS UTC } no}]`: {timezone{hwclock: "local"}, map[string]string{"rcS": "yes"}},
	} {
		tc.found["known"], tc.found["link"] = "yes", "../usr/share/zoneinfo/Etc/UTC"
		p, err := tc.task.plan(tc.found)
		if got := fmt.Sprint(p.link, p.commands, p.writes); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
