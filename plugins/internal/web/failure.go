package web

import "strings"

// causes has what curl, wget and cat say of a failure, and how Ansible words it.
// Playbooks look for those words, in until and failed_when. The numbers are Linux's.
var causes = []struct {
	said    []string
	message string
}{
	{[]string{"Connection refused"}, "Request failed: <urlopen error [Errno 111] Connection refused>"},
	{[]string{"No route to host"}, "Request failed: <urlopen error [Errno 113] No route to host>"},
	{[]string{"Network is unreachable"}, "Request failed: <urlopen error [Errno 101] Network is unreachable>"},
	{[]string{"Could not resolve", "unable to resolve", "bad address"}, "Request failed: <urlopen error [Errno -2] Name or service not known>"},
	{[]string{"Connection reset by peer"}, "Connection failure: [Errno 104] Connection reset by peer"},
	{[]string{"Empty reply from server", "No data received"}, "Connection failure: Remote end closed connection without response"},
	{[]string{"Operation too slow", "Read error (Connection timed out)"}, "Connection failure: timed out"},
	{[]string{"timed out", "Timeout was reached"}, "Request failed: <urlopen error timed out>"},
}

// unanswered words the failure of a request that got no whole response.
func unanswered(complaint string) string {
	for _, cause := range causes {
		for _, words := range cause.said {
			if strings.Contains(complaint, words) {
				return cause.message
			}
		}
	}
	last := complaint[strings.LastIndexByte(complaint, '\n')+1:]
	if strings.HasPrefix(last, "curl: (60)") || strings.Contains(complaint, "is not trusted") || strings.Contains(complaint, "cannot verify") {
		return "Request failed: <urlopen error [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: " + last + ">"
	}
	return "Request failed: <urlopen error " + last + ">"
}
