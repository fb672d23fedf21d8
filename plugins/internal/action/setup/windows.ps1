# Writes dictionaries of facts, and a text for each source that did not answer. What
# .NET knows is taken from there, since CIM is closed to a remote user who is no administrator.
param([string[]] $Subsets, [int] $Timeout)

# Gives Facts the instances of a class, if they can be had.
function Use-Class([string] $Class, [scriptblock] $Facts) {
    if ($state.NoCim) { return }
    try {
        $instances = @(Get-CimInstance -ClassName $Class -OperationTimeoutSec $Timeout)
    } catch {
        $state.NoCim = $_.Exception -is [Management.Automation.CommandNotFoundException]
        return $(if ($state.NoCim) { 'this PowerShell has no CIM' } else { "${Class}: $_" })
    }
    if ($instances) { & $Facts @instances }
}

function Get-Interface([Net.NetworkInformation.NetworkInterface] $Adapter) {
    $ip = $Adapter.GetIPProperties()
    $interface = [ordered]@{
        connection_name = $Adapter.Name
        interface_name  = $Adapter.Description
        macaddress      = [BitConverter]::ToString($Adapter.GetPhysicalAddress().GetAddressBytes()).Replace('-', ':')
        dns_domain      = if ($ip.DnsSuffix) { $ip.DnsSuffix } else { $null }
        default_gateway = if ($ip.GatewayAddresses.Count) { "$($ip.GatewayAddresses[0].Address)" } else { $null }
    }
    foreach ($family in 'IPv6', 'IPv4') {
        if (-not $Adapter.Supports($family)) { continue }
        $link = $ip."Get${family}Properties"()
        $interface.interface_index, $interface.mtu = $link.Index, $link.Mtu
        $kind = @{ IPv4 = 'InterNetwork'; IPv6 = 'InterNetworkV6' }[$family]
        # As in Ansible, it is a list only if there are several.
        $addresses = foreach ($unicast in $ip.UnicastAddresses | Where-Object { $_.Address.AddressFamily -eq $kind }) {
            [ordered]@{ address = "$($unicast.Address)"; prefix = "$($unicast.PrefixLength)" }
        }
        if ($addresses) { $interface[$family.ToLowerInvariant()] = $addresses }
    }
    $interface
}

$state = @{}
$system = [Environment]::OSVersion
$onWindows = $system.Platform -eq 'Win32NT'
$english = [Globalization.CultureInfo]::InvariantCulture

switch ($Subsets) {
    'date_time' {
        $now = [DateTimeOffset]::Now
        @{ date_time = @{
            epoch = $now.ToUnixTimeSeconds(); nanoseconds = $now.Ticks % [TimeSpan]::TicksPerSecond * 100
            offset = $now.ToString('zzz', $english); zone = [TimeZoneInfo]::Local.Id
        } }
    }
    'distribution' {
        [ordered]@{
            os_family                  = if ($onWindows) { 'Windows' } else { "$($system.Platform)" }
            distribution_version       = "$($system.Version)"
            distribution_major_version = "$($system.Version.Major)"
        }
        Use-Class Win32_OperatingSystem { param($os)
            [ordered]@{
                distribution = $os.Caption; os_name = $os.Name.Split('|')[0].Trim()
                os_product_type = ('unknown', 'workstation', 'domain_controller', 'server')[$os.ProductType]
            }
        }
    }
    'env' {
        $variables = [Collections.Specialized.OrderedDictionary]::new()
        foreach ($variable in [Environment]::GetEnvironmentVariables().GetEnumerator() | Sort-Object Key) { $variables[$variable.Key] = $variable.Value }
        $variables.Remove('DROVER_SCRATCH')
        @{ env = $variables }
    }
    'platform' {
        $names = [Net.NetworkInformation.IPGlobalProperties]::GetIPGlobalProperties()
        $domain = $names.DomainName -replace '^\(none\)$'
        $fqdn = "$($names.HostName).$domain".TrimEnd('.')
        [ordered]@{
            system = "$($system.Platform)"; kernel = "$($system.Version)"
            architecture = if ([Environment]::Is64BitOperatingSystem) { '64-bit' } else { '32-bit' }
            hostname = $names.HostName; netbios_name = [Environment]::MachineName; domain = $domain; fqdn = $fqdn; nodename = $fqdn
        }
    }
    'powershell_version' { @{ powershell_version = $PSVersionTable.PSVersion.Major } }
    'user' {
        [ordered]@{ user_id = [Environment]::UserName; user_dir = $HOME }
        if ($onWindows) { @{ user_sid = [Security.Principal.WindowsIdentity]::GetCurrent().User.Value } }
    }
    'hardware' {
        Use-Class Win32_OperatingSystem { param($os)
            [ordered]@{
                memtotal_mb = [long][Math]::Ceiling($os.TotalVisibleMemorySize / 1024); memfree_mb = [long][Math]::Floor($os.FreePhysicalMemory / 1024)
                lastboot = $os.LastBootUpTime.ToString('u'); uptime_seconds = [long]($os.LocalDateTime.ToUniversalTime() - $os.LastBootUpTime.ToUniversalTime()).TotalSeconds
            }
        }
        Use-Class Win32_Processor {
            [ordered]@{
                processor_count = $args.Count; processor_cores = $args[0].NumberOfCores
                processor_vcpus = [int]($args | Measure-Object NumberOfLogicalProcessors -Sum).Sum
            }
        }
        Use-Class Win32_ComputerSystem { param($computer) [ordered]@{ system_vendor = $computer.Manufacturer; product_name = $computer.Model } }
        Use-Class Win32_BIOS { param($bios) [ordered]@{ bios_version = $bios.SMBIOSBIOSVersion; product_serial = $bios.SerialNumber } }
    }
    'network' {
        $adapters = @([Net.NetworkInformation.NetworkInterface]::GetAllNetworkInterfaces() |
            Where-Object { $_.OperationalStatus -eq 'Up' -and $_.NetworkInterfaceType -notin 'Loopback', 'Tunnel' })
        [ordered]@{
            interfaces   = @(foreach ($adapter in $adapters) { Get-Interface $adapter })
            ip_addresses = @(foreach ($adapter in $adapters) { foreach ($unicast in $adapter.GetIPProperties().UnicastAddresses) { "$($unicast.Address)" } })
        }
    }
    'windows_domain' {
        $roles = 'Stand-alone workstation', 'Member workstation', 'Stand-alone server', 'Member server', 'Backup domain controller', 'Primary domain controller'
        Use-Class Win32_ComputerSystem { param($computer)
            [ordered]@{ windows_domain = $computer.Domain; windows_domain_member = $computer.PartOfDomain; windows_domain_role = $roles[$computer.DomainRole] }
        }
    }
}
