package files

import (
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Script returns the operation that runs shell text of any length. The text's
// commands must not read their standard input.
func Script(text string) *abi.Exec {
	const longest = 64 << 10 // Linux allows one argument 128 KiB
	if len(text) <= longest {
		return &abi.Exec{Utility: true, Script: text}
	}
	return &abi.Exec{Utility: true, Script: "exec sh", Stdin: &abi.Content{Data: text}}
}

// WithScratch calls work with a private directory on the target, and removes that
// afterwards. It is made in parent, or if that is empty where large files fit. Check
// mode does this too, so work marks what it does in there as Scratch.
func WithScratch(h *sdk.Host, parent string, work func(dir string) error) error {
	places := `"$TMPDIR" /var/tmp /tmp "$HOME"`
	if parent != "" {
		places = sdk.Quote(Operand(parent))
	}
	create := abi.Exec{Utility: true, Scratch: true, Script: `for p in ` + places + `; do [ -d "$p" ] && [ -w "$p" ] && break; done
cd "$p" && d=$(mktemp -d "${PWD%/}/.drover-XXXXXXXX") && printf %s "$d"`}
	if err := Do(h, &create); err != nil {
		return err
	}
	err := work(create.Stdout)
	remove := abi.Exec{Utility: true, Scratch: true, Script: "d=" + sdk.Quote(create.Stdout) + `; rm -rf "$d" 2>/dev/null || { find "$d" -type d -exec chmod u+rwx {} \; ; rm -rf "$d"; }`}
	if failure := Do(h, &remove); err == nil {
		err = failure
	}
	return err
}
