# Changing files. Temporary is always an unused name beside Path.

function Write-File {
    param([string]$Path, [string]$Temporary, [string]$From, [bool]$Spooled, [string]$Sum, $Expected, $Validate, [bool]$Backup, [bool]$Unsafe, $Times)
    $source = $lock = $null
    try {
        $old = Find-Item $Path
        if (Test-Folder $old) { Stop-Step 'Is a directory' }
        $source = if ($From) { Open-File $From } else { Get-Upload $Spooled }
        $file = [IO.File]::Open($Temporary, 'CreateNew', 'Write', 'None')
        try {
            if ($old -and -not (Get-LinkTarget $old)) { Copy-Protection $old ([IO.FileInfo]::new($Temporary)) }
            $source.CopyTo($file)
            $file.Flush([bool]$old)
        } finally { $file.Dispose() }
        if ($Sum -and (Get-Checksum $Temporary sha256) -ne $Sum) { Stop-Step 'the file did not arrive as it was sent' }
        if ($Validate) { Assert-Valid @Validate }
        if ($null -ne $Expected) {
            $lock = Lock-Folder ([IO.Path]::GetDirectoryName([IO.Path]::GetFullPath($Path)))
            $found = if ([IO.File]::Exists($Path)) { Get-Checksum $Path sha1 } else { '' }
            if ($found -ne $Expected) { Stop-Step 'the file changed after it was read' conflict }
        }
        $keep = if ($Backup -and [IO.File]::Exists($Path)) { Get-BackupName $Path }
        try { Move-Over $Temporary $Path $keep } catch {
            if (-not $Unsafe) { throw }
            if ($keep) { [IO.File]::Copy($Path, $keep, $true) }
            $source.Position = 0
            $file = [IO.File]::Open($Path, 'Truncate', 'Write', 'ReadWrite')
            try { $source.CopyTo($file) } finally { $file.Dispose() }
        }
        if ($Times) { Set-Times $Path $Times }
        if ($keep) { Send-Json @{ Text = $keep } }
    } finally {
        if ($lock) { $lock.Dispose() }
        if ($source) { $source.Dispose() }
        if ([IO.File]::Exists($Temporary)) { [IO.File]::Delete($Temporary) }
    }
}

# Keeps the new content from those who may not read the old. On Windows, File.Replace carries the rest over.
function Copy-Protection([IO.FileInfo]$Old, [IO.FileInfo]$New) {
    if (-not $OnWindows) {
        $was, $is = $Old, $New | ForEach-Object { $s = (Get-Item -LiteralPath $_.FullName -Force -ErrorAction Ignore).UnixStat; "$($s.UserId):$($s.GroupId)" }
        if ($was -ne $is) { chown "--reference=$($Old.FullName)" $New.FullName }
        $New.UnixFileMode = $Old.UnixFileMode
        return
    }
    $rules = [Security.AccessControl.FileSecurity]::new($Old.FullName, 'Access')
    if (-not $rules.AreAccessRulesProtected) { return }
    # Only rules that have been set are written.
    $rules.SetSecurityDescriptorBinaryForm($rules.GetSecurityDescriptorBinaryForm(), 'Access')
    if ($PSEdition -eq 'Core') { [IO.FileSystemAclExtensions]::SetAccessControl($New, $rules) } else { $New.SetAccessControl($rules) }
}

function Assert-Valid([string]$Program, [string]$Line, [string[]]$Variables) {
    $said = [IO.MemoryStream]::new()
    Invoke-Within $Variables '' '' { Invoke-Program $Program $Line ([IO.Stream]::Null) 0 } | & { process {
        if ($_ -is [int]) { if ($_) { Stop-Step "failed to validate: rc:$_ error:$($Utf8.GetString($said.ToArray()))" } }
        elseif ($_[0] -eq [byte][char]'e' -and $said.Length -lt 4096) { $said.Write($_, 1, $_.Length - 1) }
    } }
}

# Windows denies access to a file that is about to be deleted, so any error may mean that the lock is held.
function Lock-Folder([string]$Folder) {
    $waited = [Diagnostics.Stopwatch]::StartNew()
    while ($true) {
        try {
            return [IO.FileStream]::new([IO.Path]::Combine($Folder, '.drover-lock'), 'OpenOrCreate', [IO.FileAccess]::ReadWrite, 'None', 1, [IO.FileOptions]::DeleteOnClose)
        } catch {
            if ($waited.Elapsed.TotalSeconds -gt 60) { throw }
            [Threading.Thread]::Sleep(10)
        }
    }
}

function Get-BackupName([string]$Path) {
    $stem = "$Path.$PID." + [DateTime]::Now.ToString('yyyyMMdd-HHmmss', [Globalization.CultureInfo]::InvariantCulture)
    $name = "$stem.bak"
    for ($n = 2; (Find-Item $name); $n++) { $name = "$stem-$n.bak" }
    $name
}

# Puts a file or link in the place of another, which is kept under the name Keep if there is one.
function Move-Over([string]$Temporary, [string]$Path, [string]$Keep) {
    if (-not $OnWindows) {
        if ($Keep) { [IO.File]::Copy($Path, $Keep) }
        if (-not [IO.Directory]::Exists($Temporary)) { return [IO.File]::Move($Temporary, $Path, $true) }
    }
    $old, $new = (Find-Item $Path), (Find-Item $Temporary)
    if (-not $old) { return $new.MoveTo($Path) }
    # File.Replace can lose the old file half way, unless it has a name to keep it under. It takes no links.
    $aside = if ($Keep) { $Keep } else { "$Temporary.old" }
    $readOnly = $old -is [IO.FileInfo] -and $old.IsReadOnly
    try {
        if ((Get-LinkTarget $old) -or (Get-LinkTarget $new)) {
            $old.MoveTo($aside)
            $new.MoveTo($Path)
        } else {
            if ($readOnly) { $old.IsReadOnly = $false }
            try { [IO.File]::Replace($Temporary, $Path, $aside) } finally {
                if ($readOnly -and [IO.File]::Exists($Path)) { [IO.FileInfo]::new($Path).IsReadOnly = $true }
            }
        }
    } catch {
        if (-not (Find-Item $Path)) { (Find-Item $aside).MoveTo($Path) }
        throw
    }
    # A program that is running can be renamed but not deleted. The new file is in place all the same.
    if (-not $Keep) { try { Remove-Tree $aside } catch { } }
}

function New-Folder([string]$Path, $Times) {
    if ([IO.Directory]::Exists($Path)) { return }
    if (Find-Item $Path) { Stop-Step 'File exists' exists }
    $null = [IO.Directory]::CreateDirectory($Path)
    if ($Times) { Set-Times $Path $Times }
}

# Unlike Remove-Item in Windows PowerShell, this never goes through a link or junction.
function Remove-Tree([string]$Path) {
    $items = [Collections.Generic.List[IO.FileSystemInfo]]::new()
    if ($item = Find-Item $Path.TrimEnd([char]'/', [IO.Path]::DirectorySeparatorChar)) { $items.Add($item) }
    for ($i = 0; $i -lt $items.Count; $i++) {
        $item = $items[$i]
        # Windows would drop that last character, and so act on another path.
        if ($OnWindows -and $item.Name -match '[. ]$') { Stop-Step "it holds '$($item.Name)', whose name Windows does not allow" }
        if (Test-Folder $item) { $items.AddRange($item.GetFileSystemInfos()) }
    }
    $items.Reverse()
    foreach ($item in $items) {
        if ($OnWindows -and $item.Attributes -band [IO.FileAttributes]::ReadOnly) { $item.Attributes = $item.Attributes -bxor [IO.FileAttributes]::ReadOnly }
        $item.Delete()
    }
}

function New-Link([string]$Path, [string]$Temporary, [string]$Target, [bool]$Hard) {
    if (Test-Folder (Find-Item $Path)) { Stop-Step 'Is a directory' }
    try {
        if ($OnWindows) { New-WindowsLink $Temporary $Target $Hard }
        elseif (-not $Hard) { $null = [IO.File]::CreateSymbolicLink($Temporary, $Target) }
        else { $null = ln '--' $Target $Temporary 2>&1; if ($LASTEXITCODE) { Stop-Step "can't be linked to $Target" } }
        Move-Over $Temporary $Path
    } finally { Remove-Tree $Temporary }
}

# New-Item in Windows PowerShell reads a target as a pattern, and demands that it exists.
function New-WindowsLink([string]$Path, [string]$Target, [bool]$Hard) {
    if (-not ('Drover.Links' -as [type])) {
        Add-Type -Namespace Drover -Name Links -MemberDefinition '
            [DllImport("kernel32", CharSet = CharSet.Unicode, SetLastError = true)]
            static extern bool CreateHardLinkW(string path, string target, IntPtr reserved);
            [DllImport("kernel32", CharSet = CharSet.Unicode, SetLastError = true)]
            static extern byte CreateSymbolicLinkW(string path, string target, int flags);
            public static void Create(string path, string target, bool hard, bool folder) {
                if (hard ? !CreateHardLinkW(path, target, IntPtr.Zero) : CreateSymbolicLinkW(path, target, folder ? 1 : 0) == 0)
                    Marshal.ThrowExceptionForHR(Marshal.GetHRForLastWin32Error());
            }'
    }
    $Path = [IO.Path]::GetFullPath($Path)
    $folder = [IO.Directory]::Exists([IO.Path]::Combine([IO.Path]::GetDirectoryName($Path), $Target))
    [Drover.Links]::Create($Path, $Target.Replace('/', '\'), $Hard, $folder)
}

function Set-Times([string]$Path, $Times, [bool]$Follow) {
    if ($Follow) { $Path = Resolve-Link $Path }
    if (-not ($item = Find-Item $Path)) { Stop-Step 'No such file or directory' missing }
    if ($Times.Accessed) { $item.LastAccessTimeUtc = [DateTime]::new($Times.Accessed, [DateTimeKind]::Utc) }
    if ($Times.Modified) { $item.LastWriteTimeUtc = [DateTime]::new($Times.Modified, [DateTimeKind]::Utc) }
}
