package command

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/program"
	"github.com/drover-run/drover/plugins/internal/winpath"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// storeScript saves its input in the folder that the session removes, however the
// command ends. As part of the first line, it is not quoted in the script's errors.
const storeScript = `try { $droverFile = [IO.Path]::Combine([IO.Directory]::CreateDirectory($env:DROVER_SCRATCH).FullName, $env:DROVER_FILE); ` +
	`$droverCopy = [IO.File]::Create($droverFile); [Console]::OpenStandardInput().CopyTo($droverCopy); $droverCopy.Dispose() ` +
	`} catch { [Console]::Error.WriteLine("the script could not be stored: $_"); exit 1 }; `

// reportStatus follows Ansible: a script that does not say exit has the code of the
// last program that it ran. Saying exit here would drop a table that it printed.
const reportStatus = `if (-not $? -or $LASTEXITCODE) { $Host.SetShouldExit($(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 })) }`

// runOnWindows stores the script under its own name, and has PowerShell call it.
func (c *script) runOnWindows(h *sdk.Host, r *sdk.Result, source string, content abi.Content) error {
	name := files.Base(source)
	extension := strings.ToLower(path.Ext(name))
	switch {
	case !winpath.ValidName(name):
		return sdk.Errorf("Windows does not allow the name %q", name).Fix("rename the script")
	case c.executable == "" && !slices.Contains([]string{".ps1", ".cmd", ".bat", ".exe"}, extension):
		// Windows would open it as a document, and report success at once.
		return sdk.Errorf("Windows cannot run %s by itself", name).Fix("end its name in .ps1, .cmd, .bat or .exe, or give an executable")
	case extension == ".ps1":
		load := abi.Load{Content: content}
		if err := h.Do(&load); err != nil {
			return err
		}
		content = abi.Content{Data: markUTF8(load.Data)}
	}
	// As in Ansible, the target's shell sees the arguments, and expands them.
	call := "& " + c.executable + " $droverFile " + strings.TrimSpace(afterFirstWord(c.line.Name))
	run := abi.Exec{Script: storeScript + call + "\n" + reportStatus, Env: []string{"DROVER_FILE=" + name}, Stdin: &content, Dir: c.dir, Keep: true}
	if err := h.Apply(nil, &run); err != nil {
		return err
	}
	return program.Finished(r, &run)
}

// markUTF8 gives UTF-8 text a byte order mark, without which Windows PowerShell
// reads a file in the system's code page.
func markUTF8(text string) string {
	const mark = "\ufeff"
	if !utf8.ValidString(text) || strings.HasPrefix(text, mark) || utf8.RuneCountInString(text) == len(text) {
		return text
	}
	return mark + text
}
