# Makes an empty file, or sets the times of what is there by the target's own clock.
param([string] $Path)

$full = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path)
$item = if ([IO.Directory]::Exists($full)) { [IO.DirectoryInfo] $full } else { [IO.FileInfo] $full }
if ($item.Exists) {
    $item.LastWriteTimeUtc = $item.LastAccessTimeUtc = [DateTime]::UtcNow
} else {
    $item.Open([IO.FileMode]::OpenOrCreate).Dispose()
}
