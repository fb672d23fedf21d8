package windowstest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// awkward is text that PowerShell, XML, CLIXML or a code page might take for more.
var awkward = []string{
	"", " ", " a ", "'", `"`, "‘; throw 1; ’", "$(throw 1)", "`n", "a\r\nb\n", "\t", `C:\a b\`, `\"`, "-Force", "<S>&amp;", "_x000A_",
	"é 日本 😀", "%PATH%", "2020-01-02T03:04:05Z", "/Date(1)/", "007",
}

func testValues(x *trial) {
	texts, err := json.Marshal(append([]string{"\x00\x1b\ufeff\uffff"}, awkward...))
	x.must(err)
	for _, given := range []string{
		string(texts), `"a"`, `null`, `true`, `0`, `-1.5`, `9007199254740993`, `[]`, `[[]]`, `[[1]]`, `[null]`, `{}`,
		`{"Keys":1,"Count":[{"":null}],"PSObject":"p","GetEnumerator":2}`, `{"key":1,"KEY":2}`,
	} {
		op := &transport.PowerShell{PowerShell: abi.PowerShell{Script: `param($Given) @{ got = $Given }`}, Params: `{"Given":` + given + `}`}
		x.succeed(op)
		x.wantJSON(op.Output, `[{"got":`+given+`}]`)
	}
	for code, want := range map[string]string{
		``:                                `[]`,
		`1; 'a'; $null`:                   `[1,"a",null]`,
		`[pscustomobject]@{ a = , 1 }`:    `[{"a":[1]}]`,
		`[DayOfWeek]1; [version]'1.2'`:    `["Monday","1.2"]`,
		`[datetime]::new(2020, 1, 2)`:     `["2020-01-02T00:00:00.0000000"]`,
		`[double]::NaN; -1 / 0.0; 0.5`:    `["NaN","-Infinity",0.5]`,
		`'é' * 300000 -eq ('é' * 300000)`: `[true]`,
		`'é' * 300000`:                    `["` + strings.Repeat("é", 300000) + `"]`,
	} {
		x.wantJSON(x.script(code), want)
	}
}

func (x *trial) wantJSON(got, want string) {
	x.Helper()
	var decoded [2]any
	for i, text := range []string{got, want} {
		d := json.NewDecoder(strings.NewReader(text))
		d.UseNumber()
		x.must(d.Decode(&decoded[i]))
	}
	if !reflect.DeepEqual(decoded[0], decoded[1]) {
		x.Errorf("got %.500s, want %.500s", got, want)
	}
}

func testFailures(x *trial) {
	for code, want := range map[string]string{
		`throw 'é broke'`:                        "é broke",
		`Write-Error 'soft'; 1`:                  "soft",
		`Write-Error 'on' -ErrorAction Continue`: "on",
		`No-SuchCommand`:                         "No-SuchCommand",
		`if (`:                                   "if (",
		`Read-Host 'name'`:                       "",
		`$a = @{}; $a.a = $a; $a`:                "nested more than",
		`exit 3`:                                 "exit",
	} {
		errs := x.do(&transport.PowerShell{PowerShell: abi.PowerShell{Script: code}}, &transport.Mkdir{Path: x.path("after")})
		if x.wantError(errs[0], want); !errors.Is(errs[1], abi.ErrSkipped) {
			x.Errorf("%s: the batch went on", code)
		}
	}
	x.wantError(x.do(&transport.PowerShell{PowerShell: abi.PowerShell{Script: `param($a)`}, Params: `{"a":"` + strings.Repeat("a", 5<<20) + `"}`})[0], "4 MiB")
}

func testIsolation(x *trial) {
	const state = `"$PID $env:DROVER_A $env:DROVER_B $own $PWD $([Environment]::CurrentDirectory) $ErrorActionPreference"`
	before := x.text(state)
	op := &transport.PowerShell{PowerShell: abi.PowerShell{Script: `param($Dir)
		$env:DROVER_A
		$env:DROVER_B, $own, $global:ErrorActionPreference = 1, 2, 'Continue'
		Set-Location -LiteralPath $Dir
		[Environment]::CurrentDirectory = $Dir
		function global:Send-Json { throw 'replaced' }
		1..300 | ForEach-Object { Write-Warning w; Write-Verbose v -Verbose; Write-Host h; Write-Progress p }
		[Console]::Out.WriteLine('noise'); [Console]::Error.WriteLine('noise')`}, Env: []string{"DROVER_A=é=1"}, Params: fmt.Sprintf(`{"Dir":%q}`, x.dir)}
	x.succeed(op)
	x.wantJSON(op.Output, `["é=1"]`)
	x.equal("the state", x.text(state), before)

	expand := &transport.Expand{Expand: abi.Expand{Text: `~\%DROVER_A%\%DROVER_B% $DROVER_A ~`}, Env: op.Env}
	x.succeed(expand)
	x.equal("the expanded text", expand.Expanded, x.text(`$HOME`)+`\é=1\%DROVER_B% $DROVER_A ~`)
}

func testReset(x *trial) {
	first := x.text(`"$PID"`)
	x.must(x.target.Reset(x.Context()))
	x.wantEnded(first)

	err := x.try(&transport.PowerShell{PowerShell: abi.PowerShell{Script: `Stop-Process -Id $PID -Force`}})
	if lost, ok := errors.AsType[*transport.UnreachableError](err); !ok || !lost.Started {
		x.Errorf("got %v, want an unknown outcome", err)
	}
	x.equal("the next output", x.text(`'again'`), "again")
}
