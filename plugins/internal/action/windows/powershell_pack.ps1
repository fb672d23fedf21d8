# Packs the runner and its parameters as ASCII, for another PowerShell's standard input.
param([string] $Runner, [Collections.IDictionary] $Given)

$xml = [Management.Automation.PSSerializer]::Serialize(@{ Runner = $Runner; Given = $Given }, 100)
[Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes($xml))
