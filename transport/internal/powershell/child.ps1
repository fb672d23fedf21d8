# Runs the script that is in the variables DROVER_SCRIPT_0 and on, where no list of processes shows it.
# This travels on a command line, without its comments, and so has no quotation mark.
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
# The status is that of the last command, as in other shells.
if ($droverScript.Ast.EndBlock.Unnamed) {
    $droverScript = [scriptblock]::Create($droverText + [char]10 + [char]10 + 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }')
}
if ($droverText -match '[$]input\b' -or $droverScript.Ast.ProcessBlock) {
    & { while ($null -ne ($line = [Console]::In.ReadLine())) { $line } } | . $droverScript
} else {
    . $droverScript
}
