# Looking at files.

# Returns nothing for a missing path. A link is not followed.
function Find-Item([string]$Path) {
    if (-not $Path) { return }
    $item = [IO.FileInfo]::new($Path)
    # As a property, this would hide its error.
    if ([int]$item.get_Attributes() -eq -1) { return }
    if ($item.Attributes -band [IO.FileAttributes]::Directory) { [IO.DirectoryInfo]::new($Path) } else { $item }
}

# Not every reparse point is a link or a junction: a deduplicated file is one too.
function Get-LinkTarget($Item) {
    if ($Item -and $Item.Attributes -band [IO.FileAttributes]::ReparsePoint) { [string]@($Item.Target)[0] }
}

function Test-Folder($Item) { $Item -is [IO.DirectoryInfo] -and -not (Get-LinkTarget $Item) }

function Resolve-Link([string]$Path) {
    for ($hops = 0; $target = Get-LinkTarget (Find-Item $Path); $hops++) {
        if ($hops -eq 63) { Stop-Step 'Too many levels of symbolic links' }
        $Path = [IO.Path]::GetFullPath([IO.Path]::Combine([IO.Path]::GetDirectoryName([IO.Path]::GetFullPath($Path)), $target))
    }
    $Path
}

# Opens a file even while another program is writing it, as a log is.
function Open-File([string]$Path) {
    if ([IO.Directory]::Exists($Path)) { Stop-Step 'Is a directory' }
    [IO.File]::Open($Path, 'Open', 'Read', [IO.FileShare]'ReadWrite, Delete')
}

function Format-Hash([byte[]]$Hash) { [BitConverter]::ToString($Hash).Replace('-', '').ToLowerInvariant() }

function Get-Checksum([string]$Path, [string]$Algorithm) {
    $type = [type]"Security.Cryptography.$Algorithm"
    $hash = $type::Create()
    $file = Open-File $Path
    try { Format-Hash $hash.ComputeHash($file) } finally { $file.Dispose(); $hash.Dispose() }
}

function Get-Entry($Item, [bool]$Follow, [string]$Checksum) {
    $entry = @{ Kind = 'absent' }
    if ($target = Get-LinkTarget $Item) {
        $entry.Kind, $entry.LinkTarget = 'link', $target
        try { $entry.Resolved = Resolve-Link $Item.FullName } catch { if ($Follow) { throw } }
        if ($Follow) { $entry.Kind, $Item = 'absent', (Find-Item $entry.Resolved) }
    }
    if (-not $Item) { return $entry }
    $entry.Accessed, $entry.Modified, $entry.Changed = $Item.LastAccessTimeUtc.Ticks, $Item.LastWriteTimeUtc.Ticks, $Item.CreationTimeUtc.Ticks
    if ($entry.Kind -eq 'link') { return $entry }
    $entry.Kind = 'directory'
    if ($Item -is [IO.FileInfo]) {
        $entry.Kind, $entry.Size = 'file', $Item.Length
        if ($Checksum) { $entry.Checksum = Get-Checksum $Item.FullName $Checksum }
    }
    $entry
}

function Send-Entry([string]$Path, [bool]$Follow, [string]$Checksum) { Send-Json (Get-Entry (Find-Item $Path) $Follow $Checksum) }

# Streams an entry for each item.
function Send-Listing([string]$Path, [int]$Depth, [bool]$Follow, [string]$Checksum) {
    if ([IO.File]::Exists($Path)) { Stop-Step 'Not a directory' }
    $folders = [Collections.Queue]::new()
    $folders.Enqueue(@{ Path = $Path; Prefix = ''; Level = 1; Links = @() })
    while ($folders.Count) {
        $folder = $folders.Dequeue()
        $entries = [Collections.Generic.List[object]]::new()
        foreach ($item in [IO.DirectoryInfo]::new($folder.Path).GetFileSystemInfos()) {
            $entry = Get-Entry $item $Follow $Checksum
            $entry.Path = $folder.Prefix + $item.Name
            $entries.Add($entry)
            if ($entry.Kind -ne 'directory' -or $folder.Level -eq $Depth) { continue }
            $next = @{ Path = $item.FullName; Prefix = $entry.Path + '/'; Level = $folder.Level + 1; Links = $folder.Links }
            if ($entry.Resolved) {
                if ($entry.Resolved -cin $folder.Links) { Stop-Step "$($entry.Path) leads round in a circle" }
                $next.Path, $next.Links = $entry.Resolved, ($folder.Links + $entry.Resolved)
            }
            $folders.Enqueue($next)
        }
        Send-Json $entries o
    }
}

function Send-Matches([string]$Pattern) {
    $paths = [Collections.Generic.List[string]]::new()
    foreach ($item in Get-Item -Path $Pattern.Replace('`', '``') -Force -ErrorAction Ignore) {
        if ($item -is [IO.FileSystemInfo]) { $paths.Add($item.FullName) }
    }
    Send-Json $paths
}

function Send-File([string]$Path, [long]$Limit) {
    $file, $hash = (Open-File $Path), [Security.Cryptography.SHA256]::Create()
    try {
        $buffer, $sent = [byte[]]::new($FrameSize), [long]0
        while ($count = $file.Read($buffer, 0, $buffer.Length)) {
            $sent += $count
            if ($Limit -and ($sent -gt $Limit -or $file.Length -gt $Limit)) { Stop-Step "larger than the limit of $Limit bytes" large }
            $null = $hash.TransformBlock($buffer, 0, $count, $null, 0)
            Send-Frame o $buffer $count
        }
        $null = $hash.TransformFinalBlock($buffer, 0, 0)
        Send-Json @{ Text = Format-Hash $hash.Hash }
    } finally { $file.Dispose(); $hash.Dispose() }
}
