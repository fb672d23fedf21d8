# Runs the script that is in the variables DROVER_SCRIPT_0 and on, where no list of processes shows it.
# This travels on a command line, without its comments and with ; between its lines. It has no quotation mark.
$droverText = ''
for ($droverPart = 0; [Environment]::GetEnvironmentVariable('DROVER_SCRIPT_' + $droverPart); $droverPart++) {
    $droverText += [Environment]::GetEnvironmentVariable('DROVER_SCRIPT_' + $droverPart)
    [Environment]::SetEnvironmentVariable('DROVER_SCRIPT_' + $droverPart, [NullString]::Value)
}
$droverText = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($droverText))
try { [Console]::InputEncoding = [Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false) } catch { }
if ($PSStyle) { $PSStyle.OutputRendering = 'PlainText' }
$ProgressPreference = 'SilentlyContinue'
try { $droverScript = [scriptblock]::Create($droverText) } catch { [Console]::Error.WriteLine($_.Exception.InnerException.Message); exit 1 }
# The status is that of the last command, as in other shells. It is given only when Out-Default has ended, as exit
# would drop a table that is still being laid out. Programs write past Out-Default, so their bytes stay as they are.
$droverEnd = { end { if (-not $?) { Set-StrictMode -Off; if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 } } }
$droverInput = { $args[0] -is [Management.Automation.Language.VariableExpressionAst] -and $args[0].VariablePath.UserPath -eq 'input' }
if ($droverScript.Ast.ProcessBlock -or $droverScript.Ast.Find($droverInput, $false)) {
    & { while ($null -ne ($line = [Console]::In.ReadLine())) { $line } } | . $droverScript | Out-Default | & $droverEnd
} else {
    . $droverScript | Out-Default | & $droverEnd
}
