param([string] $Name)

Set-Content -LiteralPath $Name -Value ([Guid]::NewGuid())
