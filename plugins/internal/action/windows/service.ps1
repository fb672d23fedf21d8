# Describes a service, sets its account or changes its state. For one that does not
# exist, describe writes nothing.
param([string] $Name, [string] $Do, [bool] $Settle, [bool] $Force, [Collections.IDictionary] $Account)

function Get-Settings([string] $Name) {
    Get-ItemProperty -LiteralPath "HKLM:\SYSTEM\CurrentControlSet\Services\$Name" -ErrorAction Ignore
}

function Get-Instance([string] $Name) {
    Get-CimInstance -ClassName Win32_Service -Filter "Name='$($Name -replace "[\\']", '\$0')'"
}

# Only an exact name finds a driver, and only the list of all finds a name that looks like a pattern.
$service = Get-Service -Name ([WildcardPattern]::Escape($Name)) -ErrorAction Ignore | Where-Object { $_.Name -eq $Name }
if (-not $service) {
    $service = Get-Service -ErrorAction Ignore | Where-Object { $Name -in $_.Name, $_.DisplayName } | Select-Object -First 1
}
if (-not $service) {
    if ($null -ne (Get-Settings $Name).Start) { throw "the service $Name is in the registry, but this user cannot see it" }
    if ($Do -ne 'describe') { throw "the service $Name is gone" }
    return
}

switch ($Do) {
    'start' { $service | Start-Service }
    'stop' { $service | Stop-Service -Force:$Force }
    'restart' { $service | Restart-Service -Force:$Force }
    'pause' { $service | Suspend-Service }
    'resume' { $service | Resume-Service }
    'account' {
        $code = (Invoke-CimMethod -InputObject (Get-Instance $service.Name) -MethodName Change -Arguments $Account).ReturnValue
        if ($code -ne 0) {
            $cause = @{ 2 = 'access is denied'; 22 = 'there is no such account' }[[int] $code]
            throw "$Name cannot be made to run as $($Account.StartName): Win32_Service.Change returned $code. $cause".Trim()
        }
    }
    'describe' {
        # A service takes no orders between two states.
        $clock = [Diagnostics.Stopwatch]::StartNew()
        while ($Settle -and "$($service.Status)" -like '*Pending' -and $clock.Elapsed.TotalSeconds -lt 60) {
            Start-Sleep -Milliseconds 250
            $service.Refresh()
        }
        $settings = Get-Settings $service.Name
        if (-not $settings) { throw "this user cannot read the registry key of the service $Name" }
        $answer = @{
            Name                = $service.Name
            DisplayName         = $service.DisplayName
            Status              = [int] $service.Status
            CanPauseAndContinue = $service.CanPauseAndContinue
            DependentServices   = @($service.DependentServices | ForEach-Object { $_.Name })
            DependOnService     = @($settings.DependOnService)
            DependOnGroup       = @($settings.DependOnGroup)
            RequiredPrivileges  = @($settings.RequiredPrivileges)
            FailureActions      = @($settings.FailureActions)
            Computer            = [Environment]::MachineName
        }
        foreach ($key in 'Description', 'ImagePath', 'ObjectName', 'Group', 'Type', 'Start', 'DelayedAutostart', 'ErrorControl',
            'ServiceSidType', 'FailureCommand', 'RebootMessage', 'FailureActionsOnNonCrashFailures') {
            $answer[$key] = $settings.$key
        }
        # The registry may only say in which file the text is.
        if ($answer.Description -like '@*') { $answer.Description = (Get-Instance $service.Name).Description }
        $answer
    }
}
