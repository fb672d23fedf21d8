# Says whether anything is at a path, of any provider, in which only * and ? are wildcards.
# PowerShell's own matching would take brackets for wildcards too, and they are common in names.
param([string] $Path)

function Test-Below([string] $Base, [string] $Pattern) {
    if ($Pattern -notmatch '^([^*?]*[\\/:])?([^\\/]*[*?][^\\/]*)(.*)$') { return Test-Path -LiteralPath "$Base$Pattern" }
    $folder, $name, $rest = "$Base$($Matches[1])", ($Matches[2] -replace '[][`]', '`$0'), $Matches[3]
    if (-not $folder) { $folder = './' }
    if (Test-Path -LiteralPath $folder -PathType Container) {
        foreach ($child in Get-ChildItem -LiteralPath $folder -Name -Force) {
            if ($child -like $name -and (Test-Below "$folder$child" $rest)) { return $true }
        }
    }
    $false
}

if ($Path.StartsWith('\\?\')) { Test-Below '\\?\' $Path.Substring(4) } else { Test-Below '' $Path }
