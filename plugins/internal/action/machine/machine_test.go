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
		"[[--install /bin/java java /jvm/17/java 1700 --family jdk17]]": {state: "present", path: "/jvm/17/java", link: "/bin/java", family: "jdk17"},
	} {
		task.name = "java"
		updates, err := task.plan(g, true)
		var got [][]string
		for _, u := range updates {
			got = append(got, u.args)
		}
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%+v: got %v, %v; want %s", task, got, err, want)
		}
	}
}

func TestTimezonePlan(t *testing.T) {
	for _, tc := range []struct {
		task    timezone
		systemd string
		want    string
	}{
		{timezone{"Etc/UTC", "UTC"}, "", "false [] 0"},
		{timezone{name: "Asia/Tokyo"}, "", "true [] 1"},
		{timezone{hwclock: "local"}, "", "false [[hwclock --systohc --localtime]] 0"},
		{timezone{"Asia/Tokyo", "local"}, "yes", "false [[timedatectl set-timezone Asia/Tokyo] [timedatectl set-local-rtc true]] 1"},
	} {
		p, err := tc.task.plan(map[string]string{"known": "yes", "systemd": tc.systemd, "link": "../usr/share/zoneinfo/Etc/UTC", "/etc/sysconfig/clock": `"Etc/UTC"`})
		if got := fmt.Sprint(p.link, p.commands, len(p.places)); err != nil || got != tc.want {
			t.Errorf("%+v: got %s, %v", tc, got, err)
		}
	}
}
