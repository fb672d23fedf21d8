param([string] $Name, [int] $Code)
"$Name é $($MyInvocation.MyCommand.Name) $env:NOTE"
$PSScriptRoot
exit $Code
