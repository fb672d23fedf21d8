package windowstest

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

func testShell(x *trial) {
	for _, tc := range []struct {
		op             transport.Exec
		stdout, stderr string
		status         int
	}{
		{transport.Exec{Exec: abi.Exec{Script: "# é\n" + `"$input $env:DROVER_A 日本 $((Get-Item .).Name)"; [Console]::Error.Write('é'); exit 3`, Env: []string{"DROVER_A=é"}, Dir: x.dir}, Stdin: content("😀")}, "😀 é 日本 shell", "é", 3},
		{transport.Exec{Exec: abi.Exec{Script: "'" + strings.Repeat("é", 100_000) + "'.Length; Write-Error 'last' # to the end"}}, "100000", "last", 1},
		{transport.Exec{Exec: abi.Exec{Script: "throw 'thrown'; 'after'"}}, "", "thrown", 1},
		{transport.Exec{Exec: abi.Exec{Script: "return Get-Item DROVER_NONE"}}, "", "DROVER_NONE", 1},
		// PowerShell holds a table back for a moment, to measure its columns.
		{transport.Exec{Exec: abi.Exec{Script: "[pscustomobject]@{ a = 1 }; Write-Error 'last'"}}, "a\n-\n1", "last", 1},
		{transport.Exec{Exec: abi.Exec{Script: "function f { $input }; [Console]::In.ReadToEnd() # $input"}, Stdin: content("read")}, "read", "", 0},
	} {
		var stdout, stderr strings.Builder
		tc.op.Stdout, tc.op.Stderr = &stdout, &stderr
		x.succeed(&tc.op)
		if tc.op.Status != tc.status || strings.TrimSpace(strings.ReplaceAll(stdout.String(), "\r", "")) != tc.stdout || !strings.Contains(stderr.String(), tc.stderr) {
			x.Errorf("%.60s: got %d, %q, %q", tc.op.Script, tc.op.Status, &stdout, &stderr)
		}
	}
	for _, err := range x.do(&transport.Exec{Exec: abi.Exec{Argv: []string{"no-such-program"}}}, &transport.Exec{Exec: abi.Exec{Script: "1", Dir: x.path("missing")}}) {
		if !errors.Is(err, fs.ErrNotExist) {
			x.Errorf("got %v for what does not exist", err)
		}
	}
}

func testArguments(x *trial) {
	var stdout strings.Builder
	argv := []string{x.text(`[IO.Path]::Combine($PSHOME, $(if ($PSEdition -eq 'Core') { 'pwsh' } else { 'powershell' }))`),
		"-NoProfile", "-ExecutionPolicy", "Bypass", "-File", x.path("echo.ps1")}
	x.succeed(
		&transport.Write{Write: abi.Write{Path: x.path("echo.ps1")}, Content: content(
			`[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); ConvertTo-Json ([Environment]::GetCommandLineArgs())`)},
		&transport.Exec{Exec: abi.Exec{Argv: append(argv, awkward...)}, Stdout: &stdout})
	var got []string
	x.must(json.Unmarshal([]byte(stdout.String()), &got))
	if !slices.Equal(got[len(argv):], awkward) {
		x.Errorf("the program got %q", got)
	}
}

func testTimeout(x *trial) {
	errs := x.do(&transport.Exec{Exec: abi.Exec{Script: "Start-Sleep 600", Timeout: 50 * time.Millisecond}}, &transport.Mkdir{Path: x.path("after")})
	if !errors.Is(errs[0], abi.ErrTimeout) || strings.Contains(errs[0].Error(), "still") || !errors.Is(errs[1], abi.ErrSkipped) {
		x.Errorf("got %v", errs)
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// The command is cancelled by its own output, which must therefore come as it is printed.
func testCancel(x *trial) {
	ctx, cancel := context.WithTimeout(x.Context(), 5*time.Minute)
	defer cancel()
	var printed string
	const script = `"$PID $([IO.Directory]::CreateDirectory($env:DROVER_SCRATCH + '/a').Parent.FullName)"; Start-Sleep 600`
	err := x.target.Do(ctx, &transport.Exec{Exec: abi.Exec{Script: script}, Stdout: writerFunc(func(p []byte) {
		if printed += string(p); strings.Contains(printed, "\n") {
			cancel()
		}
	})}, &transport.Mkdir{Path: x.path("after")})
	if !errors.Is(err, context.Canceled) || strings.Contains(err.Error(), "still") {
		x.Fatalf("got %v", err)
	}
	pid, scratch, _ := strings.Cut(strings.TrimSpace(printed), " ")
	x.wantEnded(pid)
	left := &transport.Stat{Path: scratch}
	x.succeed(left)
	if scratch == "" || left.Entry.Kind != abi.Absent {
		x.Errorf("its temporary folder %q is left", scratch)
	}
	x.equal("the folder", x.list(), "")
}

func (x *trial) wantEnded(pid string) {
	x.Helper()
	x.equal("process "+pid, x.text(`param([int]$ID)
		foreach ($try in 1..600) {
			# Where it has ended but is not yet reaped, it has no memory.
			if (-not (Get-Process -Id $ID -ErrorAction Ignore).WorkingSet64) { return 'ended' }
			Start-Sleep -Milliseconds 50
		}
		'running'`, "ID", pid), "ended")
}
