package shell

import "testing"

func TestOnlyPlainWordsOpenASession(t *testing.T) {
	for name, tc := range map[string]struct {
		id    Identity
		opens bool
	}{
		"sudo":        {Identity{Method: "sudo", User: "www-data", Flags: []string{"-H", "--preserve-env=A,B"}, Shell: "/bin/sh"}, true},
		"doas":        {Identity{Method: "doas", User: "root", Shell: "/bin/sh"}, true},
		"a password":  {Identity{Method: "sudo", User: "root", Password: "x", Shell: "/bin/sh"}, false},
		"a quote":     {Identity{Method: "sudo", User: `a"b`, Shell: "/bin/sh"}, false},
		"a domain":    {Identity{Method: "sudo", User: `corp\joe`, Shell: "/bin/sh"}, false},
		"a variable":  {Identity{Method: "sudo", User: "host$", Shell: "/bin/sh"}, false},
		"history":     {Identity{Method: "sudo", User: "root", Flags: []string{"-x!1"}, Shell: "/bin/sh"}, false},
		"shell space": {Identity{Method: "sudo", User: "root", Shell: "/my bin/sh"}, false},
		"unknown":     {Identity{Method: "other", User: "root", Shell: "/bin/sh"}, false},
	} {
		if o := tc.id.Opening(); (o != nil) != tc.opens {
			t.Errorf("%s: got %+v", name, o)
		}
	}
}
