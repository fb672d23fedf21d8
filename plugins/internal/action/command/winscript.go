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

const makeScratch = `[IO.Directory]::CreateDirectory([IO.Path]::Combine([IO.Path]::GetTempPath(), "drover-$([Guid]::NewGuid())")).FullName`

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
	scratch := abi.PowerShell{Script: makeScratch}
	if err := h.Do(&scratch); err != nil {
		return err
	}
	dir := files.Str(scratch.Output[0])
	write := abi.Write{Path: winpath.Join(dir, name), Content: content}
	// As in Ansible, the target's shell sees the arguments, and expands them.
	run := abi.Exec{Script: "& " + c.executable + " $env:DROVER_FILE " + strings.TrimSpace(afterFirstWord(c.line.Name)),
		Env: []string{"DROVER_FILE=" + write.Path}, Dir: c.dir, Keep: true}
	err := h.Do(&write, &run)
	if left := h.Do(&abi.Remove{Path: dir}); left != nil {
		r.Warn("the script is still in %s: %v", dir, left)
	}
	if err != nil {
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
