package tool

import (
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

// download reads the address from standard input, since it may hold a password.
const download = `IFS= read -r url
if command -v curl >/dev/null; then
	printf 'url = "%s"\n' "$url" | curl -fsSLg --connect-timeout 30 --speed-time 60 --speed-limit 1 ${2:+-k} -o "$1" -K -
elif command -v wget >/dev/null; then
	printf '%s\n' "$url" | wget -nv -T 60 -t 1 ${2:+--no-check-certificate} -O "$1" -i -
else
	echo 'the target has neither curl nor wget' >&2; exit 127
fi`

// Download returns an operation by which the target fetches url into a file, or
// onto standard output if the file is "-".
func Download(url, file string, validateCerts bool) *abi.Exec {
	run := Script(download, append([]string{file}, Flag(!validateCerts, "insecure")...)...)
	escape := strings.NewReplacer(" ", "%20", `"`, "%22", `\`, "%5C", "\n", "%0A", "\r", "%0D")
	run.Stdin = &abi.Content{Data: escape.Replace(url) + "\n"}
	return run
}

// Public returns a URL without its user and password, for a message.
func Public(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}
