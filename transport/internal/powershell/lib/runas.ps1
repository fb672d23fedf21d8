# Another user's PowerShell, which runs console.ps1. This one passes lines to and fro.

function Start-Relay([string]$User, [string]$Password, [string]$Line) {
    $info = New-StartInfo $OwnProgram $Line
    $info.UserName, $info.WorkingDirectory = $User, $PSHOME
    if ($OnWindows) {
        if (-not $Password) { Stop-Step 'runas needs ansible_become_password, so it does not support SYSTEM or service accounts' }
        # A name such as user@domain must come without a domain.
        if ($User -match '^(.+)\\(.+)$') { $info.Domain, $info.UserName = $Matches[1], $Matches[2] }
        elseif ($User -notmatch '@') { $info.Domain = '.' }
        $info.Password, $info.LoadUserProfile = [Net.NetworkCredential]::new('', $Password).SecurePassword, $true
    } elseif ($Password) {
        Stop-Step 'runas can use a password only on Windows' logon
    }
    try { $global:Relay = [Diagnostics.Process]::Start($info) } catch [ComponentModel.Win32Exception] { Stop-Step $_.Exception.Message logon }
    $global:RelayErrors = $Relay.StandardError.ReadToEndAsync()
}

function Invoke-Relay([byte[]]$Request) {
    $Relay.StandardInput.BaseStream.Write($Request, 0, $Request.Length)
    $Relay.StandardInput.BaseStream.Flush()
    while ($null -ne ($line = $Relay.StandardOutput.ReadLine())) {
        if ($line.Contains('#drover:')) { , $Utf8.GetBytes($line) }
        if ($line.Contains('#drover:end')) { return }
    }
    $said = if ($Relay.WaitForExit(2000) -and $RelayErrors.Wait(2000)) { " with status $($Relay.ExitCode) $($RelayErrors.Result)" }
    throw "the other user's PowerShell ended$said"
}
