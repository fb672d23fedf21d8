package web

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// proxies are the target's proxy variables that are set. They are read here, and
// kept from curl and wget, since each of those has rules of its own for them.
type proxies map[string]string

var proxyVariables = []string{"http_proxy", "https_proxy", "ftp_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "NO_PROXY"}

// readProxies takes a round trip only once for a connection.
func readProxies(h *sdk.Host) (proxies, error) {
	ops := make([]abi.Op, len(proxyVariables))
	for i, name := range proxyVariables {
		ops[i] = &abi.Expand{Text: "${" + name + "}"}
	}
	err := h.Do(ops...)
	set := proxies{}
	for i, op := range ops {
		if op := op.(*abi.Expand); op.Expanded != op.Text {
			set[proxyVariables[i]] = op.Expanded
		}
	}
	return set, err
}

// value prefers the name in lower case, even if that one is empty.
func (p proxies) value(name string) string {
	if v, ok := p[name]; ok {
		return v
	}
	return p[strings.ToUpper(name)]
}

// choose returns the proxy's URL for a request, or "" for none.
func (p proxies) choose(url string) string {
	scheme, authority, _ := split(url)
	proxy := strings.TrimSpace(p.value(scheme + "_proxy"))
	if proxy == "" || p.bypass(authority) {
		return ""
	}
	kind, address, ok := strings.Cut(proxy, "://")
	if !ok {
		kind, address = "http", proxy
	}
	address = strings.TrimRight(address, "/")
	port := "80"
	if scheme == "https" || kind == "https" {
		port = "443"
	}
	if scheme == "https" && kind == "https" {
		kind = "http" // the tunnel is asked for in plain text
	}
	if server := address[strings.LastIndexByte(address, '@')+1:]; hostname(server) == strings.ToLower(server) && strings.HasPrefix(kind, "http") {
		address += ":" + port
	}
	return cmp.Or(kind, "http") + "://" + address
}

// bypass reports whether no_proxy names a server, or a domain above it, with or
// without its port. It knows no patterns and no ranges of addresses.
func (p proxies) bypass(authority string) bool {
	list := p.value("no_proxy")
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		name = strings.TrimLeft(strings.TrimSpace(name), ".")
		if name != "" && (within(hostname(authority), name) || within(strings.ToLower(authority), name)) {
			return true
		}
	}
	return list == "*"
}

func within(host, domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
