# Requests and their answers. A step's function writes nothing but frames, and fails by throwing.
# Paths go to .NET rather than to cmdlets, which would read wildcards and providers into them.

$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$OnWindows = [IO.Path]::DirectorySeparatorChar -eq '\'
$Utf8 = [Text.UTF8Encoding]::new($false)
$FrameSize = 196608

# Each pipe that is being read holds one of these threads on Windows.
$null = [Threading.ThreadPool]::SetMinThreads(64, 64)
# .NET Framework would put this encoding's byte order mark before each child's input.
if ($OnWindows -and [Console]::InputEncoding.GetPreamble().Length) { try { [Console]::InputEncoding = $Utf8 } catch { } }
if ([IO.Directory]::Exists($HOME)) { [IO.Directory]::SetCurrentDirectory($HOME) }
Set-Location -LiteralPath ([IO.Directory]::GetCurrentDirectory()) -ErrorAction Ignore

function Invoke-Request([byte[]]$Request) {
    $start = 4 + [BitConverter]::ToInt32($Request, 0)
    foreach ($step in [Management.Automation.PSSerializer]::Deserialize($Utf8.GetString($Request, $start, $Request.Length - $start))) {
        $Data = [IO.MemoryStream]::new($Request, 4 + $step.At, $step.Size)
        $arguments = $step.Args
        try {
            & $step.Function @arguments
            , [byte[]]46
        } catch {
            $failure = Get-Failure $_.Exception
            Send-Json $failure x
            if ($step.Halts -or $failure.Kind -eq 'timeout') { return }
        }
    }
}

# A frame's first byte is its kind: o and e for the two outputs, r for a result, x for a failure, and . for success.
function Send-Frame([char]$Kind, [byte[]]$Bytes, [int]$Count = $Bytes.Length) {
    for ($at = 0; $at -lt $Count; $at += $size) {
        $size = $Count - $at
        if ($Kind -in 'o', 'e' -and $size -gt $FrameSize) { $size = $FrameSize }
        $frame = [byte[]]::new(1 + $size)
        $frame[0] = $Kind
        [Buffer]::BlockCopy($Bytes, $at, $frame, 1, $size)
        , $frame
    }
}

function Send-Json($Value, [char]$Kind = 'r') {
    Send-Frame $Kind $Utf8.GetBytes((ConvertTo-Json -InputObject $Value -Compress -Depth 100))
}

# The kinds are missing, forbidden, exists, conflict, large, timeout and logon.
function Stop-Step([string]$Text, [string]$Kind) {
    $exception = [Exception]::new($Text)
    $exception.Data['Kind'] = $Kind
    throw $exception
}

function Get-Failure([Exception]$Exception) {
    while ($Exception -is [Management.Automation.RuntimeException] -and $Exception.InnerException) { $Exception = $Exception.InnerException }
    $code = if ($Exception -is [ComponentModel.Win32Exception]) { $Exception.NativeErrorCode }
    if ($Exception -is [IO.FileNotFoundException] -or $Exception -is [IO.DirectoryNotFoundException] -or $code -in 2, 3) {
        return @{ Kind = 'missing'; Text = 'No such file or directory' }
    }
    if ($Exception -is [UnauthorizedAccessException] -or $code -eq $(if ($OnWindows) { 5 } else { 13 })) {
        return @{ Kind = 'forbidden'; Text = 'Permission denied' }
    }
    @{ Kind = [string]$Exception.Data['Kind']; Text = $Exception.Message }
}

# Runs a block with more variables and in another folder, and undoes whatever it does to either.
# Scratch names a temporary folder that the block may make. It finds the path in DROVER_SCRATCH.
function Invoke-Within([string[]]$Variables, [string]$Folder, [string]$Scratch, [scriptblock]$Block) {
    $oldVariables, $oldFolder = [Environment]::GetEnvironmentVariables(), [IO.Directory]::GetCurrentDirectory()
    try {
        if ($Scratch) { $env:DROVER_SCRATCH = [IO.Path]::GetTempPath() + $Scratch }
        if ($Folder) {
            if (-not [IO.Directory]::Exists($Folder)) { Stop-Step "${Folder}: No such file or directory" missing }
            [IO.Directory]::SetCurrentDirectory($Folder)
        }
        foreach ($variable in $Variables) {
            $equals = $variable.IndexOf([char]'=')
            [Environment]::SetEnvironmentVariable($variable.Substring(0, $equals), $variable.Substring($equals + 1))
        }
        & $Block
    } finally {
        [IO.Directory]::SetCurrentDirectory($oldFolder)
        $now = [Environment]::GetEnvironmentVariables()
        foreach ($variable in $now.GetEnumerator()) {
            if ($null -eq $oldVariables[$variable.Key]) { [Environment]::SetEnvironmentVariable($variable.Key, [NullString]::Value) }
        }
        foreach ($variable in $oldVariables.GetEnumerator()) {
            if ($now[$variable.Key] -cne $variable.Value) { [Environment]::SetEnvironmentVariable($variable.Key, $variable.Value) }
        }
        if ($Scratch) { Remove-Scratch $Scratch }
    }
}

# A program that was left running may hold on to the folder. That is no failure of the step's.
function Remove-Scratch([string]$Scratch) {
    try { Remove-Tree ([IO.Path]::GetTempPath() + $Scratch) } catch { }
}

function Expand-Text([string]$Text, [string[]]$Variables) {
    $start = ''
    if ($Text -match '^~($|[\\/])') { $start, $Text = $HOME, $Text.Substring(1) }
    Invoke-Within $Variables '' '' { Send-Json @{ Text = $start + [Environment]::ExpandEnvironmentVariables($Text) } }
}

# Content that one request can't hold gathers in a file that ends with this process, however that ends.
function Add-Spool([bool]$First) {
    if ($First) {
        Clear-Spool
        $name = [IO.Path]::GetTempFileName()
        $options = if ($OnWindows) { 'DeleteOnClose' } else { 'None' }
        $global:Spool = [IO.FileStream]::new($name, 'Open', [IO.FileAccess]::ReadWrite, 'None', 4096, [IO.FileOptions]$options)
        if (-not $OnWindows) { [IO.File]::Delete($name) }
    }
    try { $Data.CopyTo($Spool) } catch { Clear-Spool; throw }
}

function Clear-Spool {
    if ($Spool) { try { $Spool.Dispose() } catch { } }
    $global:Spool = $null
}

# Returns the content for a step: its own data, after that of the spool.
function Get-Upload([bool]$Spooled) {
    if (-not $Spooled) { return $Data }
    $Data.CopyTo($Spool)
    $Spool.Position = 0
    $Spool
}
