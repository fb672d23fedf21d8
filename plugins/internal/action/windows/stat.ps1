# Describes what only Windows knows of a path that exists. A key that cannot be
# learnt is left out, so that a playbook which needs it fails instead of being misled.
param([string] $Path, [bool] $Measure)

function Get-Seconds([DateTime] $Time) {
    ($Time - [DateTime]::new(1970, 1, 1)).TotalSeconds
}

# Links are not entered, and a folder that may not be read, or is gone by now, counts for nothing.
function Measure-Tree([IO.DirectoryInfo] $Top) {
    [long] $size = 0
    $folders = [Collections.Generic.Stack[IO.DirectoryInfo]]::new()
    $folders.Push($Top)
    while ($folders.Count) {
        try { $children = $folders.Pop().GetFileSystemInfos() } catch [UnauthorizedAccessException], [IO.DirectoryNotFoundException] { continue }
        foreach ($child in $children) {
            if ($child.Attributes -band [IO.FileAttributes]::ReparsePoint -and $child.LinkType -in 'SymbolicLink', 'Junction') { continue }
            if ($child -is [IO.DirectoryInfo]) { $folders.Push($child) } else { $size += $child.Length }
        }
    }
    $size
}

$item = Get-Item -LiteralPath $Path -Force
$stat = [ordered]@{
    path           = $item.FullName
    filename       = $item.Name
    attributes     = $item.Attributes.ToString()
    creationtime   = Get-Seconds $item.CreationTimeUtc
    lastaccesstime = Get-Seconds $item.LastAccessTimeUtc
    lastwritetime  = Get-Seconds $item.LastWriteTimeUtc
    isjunction     = $item.LinkType -eq 'Junction'
}

if ([Environment]::OSVersion.Platform -eq 'Win32NT') {
    try { $stat.owner = (Get-Acl -LiteralPath $item.FullName).Owner } catch [UnauthorizedAccessException] { }
}

# Windows PowerShell lists a hard link's other names. PowerShell 7 does not.
$others = @(if ($item.LinkType -eq 'HardLink') { $item.Target | Where-Object { $_ } })
if ($item.LinkType -ne 'HardLink' -or $others) {
    $stat.nlink = $others.Count + 1
    $stat.hlnk_targets = $others
}

if ($item -is [IO.FileInfo]) {
    $stat.extension = $item.Extension
    $stat.isshared = $false
    if ($Measure) { $stat.size = $item.Length }
    return $stat
}
if ($Measure) { $stat.size = Measure-Tree $item }
# CIM is closed to a remote user who is no administrator.
try { $shares = Get-CimInstance -ClassName Win32_Share } catch { return $stat }
$share = $shares | Where-Object { "$($_.Path)".TrimEnd('\') -eq $item.FullName.TrimEnd('\') } | Select-Object -First 1
$stat.isshared = $null -ne $share
if ($share) { $stat.sharename = $share.Name }
$stat
