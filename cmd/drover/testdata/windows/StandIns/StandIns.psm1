# Stands in for the cmdlets that PowerShell has only on Windows. Services are kept as by the sc.exe beside this.

function Read-Option($Name, $Option) {
    if ([IO.File]::Exists("$HOME/services/$Name/$Option")) { [IO.File]::ReadAllText("$HOME/services/$Name/$Option") }
}

function Write-Option($Name, $Option, $Value) { [IO.File]::WriteAllText("$HOME/services/$Name/$Option", $Value) }

function Get-Service {
    [CmdletBinding()] param([string] $Name = '*')
    $all = [IO.Directory]::CreateDirectory("$HOME/services").GetDirectories().Name
    foreach ($service in $all | Where-Object { $_ -and $_ -like $Name }) {
        [PSCustomObject]@{
            Name = $service; DisplayName = Read-Option $service displayname; Status = [int](Read-Option $service status); CanPauseAndContinue = $true
            DependentServices = @($all | Where-Object { $service -in "$(Read-Option $_ depend)".Split('/') } | ForEach-Object { @{ Name = $_ } })
        }
    }
}

filter Start-Service { Write-Option $_.Name status 4 }
filter Resume-Service { Write-Option $_.Name status 4 }
filter Suspend-Service { Write-Option $_.Name status 7 }
filter Restart-Service([switch] $Force) { $_ | Stop-Service -Force:$Force; $_ | Start-Service }
filter Stop-Service([switch] $Force) {
    if ($_.DependentServices -and -not $Force) { throw "Cannot stop service '$($_.Name)' because it has dependent services" }
    Write-Option $_.Name status 1
}

function Get-ItemProperty {
    [CmdletBinding()] param([string] $LiteralPath)
    $name = $LiteralPath.Replace('HKLM:\SYSTEM\CurrentControlSet\Services\', '')
    if (-not ($start = Read-Option $name start)) { return }
    $key = @{
        Start = @{ 'delayed-auto' = 2; auto = 2; demand = 3; disabled = 4 }[$start]; DelayedAutostart = [int]($start -eq 'delayed-auto')
        Type = @{ own = 0x10; share = 0x20 }[(Read-Option $name type)]; ErrorControl = ('ignore', 'normal', 'severe', 'critical').IndexOf((Read-Option $name error))
        ImagePath = Read-Option $name binpath; ObjectName = Read-Option $name obj; Description = Read-Option $name description
        DependOnService = "$(Read-Option $name depend)".Split('/') -ne ''; FailureCommand = Read-Option $name command
    }
    if ($actions = Read-Option $name actions) {
        $pairs = $actions.Split('/') -replace '^$', 0 -replace 'restart', 1 -replace 'reboot', 2 -replace 'run', 3
        $words = (Read-Option $name reset), 0, 0, ($pairs.Count / 2), 20 + $pairs
        $key.FailureActions = [byte[]]@($words | ForEach-Object { [BitConverter]::GetBytes([uint32] $_) })
    }
    [PSCustomObject] $key
}

function Get-CimInstance([string] $ClassName, [string] $Filter, [int] $OperationTimeoutSec) {
    $now = [DateTime]::Now
    switch ($ClassName) {
        Win32_Service { @{ Name = $Filter -replace "^Name='|'$" -replace '\\(.)', '$1' } }
        Win32_Share { @{ Name = 'home'; Path = $HOME } }
        Win32_Processor { 1, 2 | ForEach-Object { [PSCustomObject]@{ NumberOfCores = 4; NumberOfLogicalProcessors = 8 } } }
        Win32_ComputerSystem { @{ Manufacturer = 'Maker'; Model = 'Model'; Domain = 'example.com'; PartOfDomain = $true; DomainRole = [uint16] 3 } }
        Win32_OperatingSystem {
            @{
                Caption = 'Microsoft Windows Server 2022'; Name = 'Microsoft Windows Server 2022|C:\Windows|'; ProductType = [uint32] 3
                TotalVisibleMemorySize = [uint64] 4193780; FreePhysicalMemory = [uint64] 1048576; LocalDateTime = $now; LastBootUpTime = $now.AddHours(-1)
            }
        }
        default { throw 'Access denied' }
    }
}

function Invoke-CimMethod($InputObject, [string] $MethodName, [Collections.IDictionary] $Arguments) {
    if ($Arguments.StartName -eq '.\nobody') { return @{ ReturnValue = 22 } }
    Write-Option $InputObject.Name obj $Arguments.StartName
    Write-Option $InputObject.Name password $Arguments.StartPassword
    @{ ReturnValue = 0 }
}
