# Running programs.

$OwnProgram = [IO.Path]::Combine($PSHOME, $(if ($PSEdition -ne 'Core') { 'powershell.exe' } elseif ($OnWindows) { 'pwsh.exe' } else { 'pwsh' }))

function New-StartInfo([string]$Program, [string]$Line) {
    $info = [Diagnostics.ProcessStartInfo]::new($Program, $Line)
    $info.UseShellExecute, $info.CreateNoWindow = $false, $true
    $info.RedirectStandardInput = $info.RedirectStandardOutput = $info.RedirectStandardError = $true
    $info
}

function Send-Program([string]$Program, [string]$Line, [string[]]$Variables, [string]$Folder, [string]$Scratch, [bool]$Spooled, [long]$Timeout) {
    $source = Get-Upload $Spooled
    if (-not $Program) { $Program = $OwnProgram }
    try {
        Invoke-Within $Variables $Folder $Scratch { Invoke-Program $Program $Line $source $Timeout } |
            & { process { if ($_ -is [int]) { Send-Json @{ Status = [long]$_ -band [uint32]::MaxValue } } else { , $_ } } }
    } finally { $source.Dispose() }
}

# Writes the frames of both outputs as they come, and then the exit code. Timeout is in milliseconds.
function Invoke-Program([string]$Program, [string]$Line, [IO.Stream]$Source, [long]$Timeout) {
    $process = [Diagnostics.Process]::Start((New-StartInfo $Program $Line))
    $running, $lingering = [Diagnostics.Stopwatch]::StartNew(), [Diagnostics.Stopwatch]::new()
    if ($Source.Length) { Start-Copy $Source $process.StandardInput.BaseStream } else { $process.StandardInput.Close() }
    $pipes = [Collections.ArrayList]@(
        foreach ($pipe in @{ Kind = 'o'; Stream = $process.StandardOutput.BaseStream }, @{ Kind = 'e'; Stream = $process.StandardError.BaseStream }) {
            $pipe.Buffer = [byte[]]::new(65536)
            $pipe.Task = $pipe.Stream.ReadAsync($pipe.Buffer, 0, $pipe.Buffer.Length)
            $pipe
        }
    )
    $timedOut = $false
    # What it started may hold its outputs open for ever, so they get two more seconds of waiting.
    while (-not ($exited = $process.HasExited) -or $pipes.Count -and $lingering.ElapsedMilliseconds -lt 2000) {
        if (-not $exited -and $Timeout -and $running.ElapsedMilliseconds -ge $Timeout) {
            Stop-Tree $process
            $timedOut = $true
        }
        if (-not $pipes.Count) { $null = $process.WaitForExit(50); continue }
        if ($exited) { $lingering.Start() }
        $null = [Threading.Tasks.Task]::WaitAny([Threading.Tasks.Task[]]@(foreach ($pipe in $pipes) { $pipe.Task }), 50)
        $lingering.Stop()
        foreach ($pipe in $pipes.ToArray()) {
            if (-not $pipe.Task.IsCompleted) { continue }
            if ($count = $pipe.Task.GetAwaiter().GetResult()) {
                Send-Frame $pipe.Kind $pipe.Buffer $count
                $pipe.Task = $pipe.Stream.ReadAsync($pipe.Buffer, 0, $pipe.Buffer.Length)
            } else {
                $pipe.Stream.Dispose()
                $pipes.Remove($pipe)
            }
        }
    }
    foreach ($pipe in $pipes) { Start-Copy $pipe.Stream ([IO.Stream]::Null) }
    if ($timedOut) { Stop-Step 'timed out' timeout }
    $process.get_ExitCode()
    if (-not $pipes.Count) { $process.Dispose() }
}

# Copies a stream and closes the other, on another thread, where no script block can run. In .NET Framework,
# CopyToAsync would block this one: behind a read in progress, or when the last bytes are flushed.
function Start-Copy([IO.Stream]$From, [IO.Stream]$To) {
    $code, $stream = [Linq.Expressions.Expression], [IO.Stream]
    $sink = $code::Constant($To, $stream)
    $copy = $code::Call($code::Constant($From, $stream), $stream.GetMethod('CopyTo', [type[]]$stream), [Linq.Expressions.Expression[]]$sink)
    $both = $code::TryFinally($copy, $code::Call($sink, $stream.GetMethod('Close')))
    $null = [Threading.Tasks.Task]::Run([Action]$code::Lambda([Action], $both, [Linq.Expressions.ParameterExpression[]]@()).Compile())
}

function Stop-Tree([Diagnostics.Process]$Process) {
    if ($PSEdition -eq 'Core') { $Process.Kill($true) } else {
        $killer = [Diagnostics.Process]::Start((New-StartInfo ([IO.Path]::Combine([Environment]::SystemDirectory, 'taskkill.exe')) "/F /T /PID $($Process.Id)"))
        $null = $killer.StandardOutput.ReadToEndAsync(), $killer.StandardError.ReadToEnd()
    }
    # Elsewhere a killed process stays until its parent has noticed.
    if ($OnWindows -and -not $Process.WaitForExit(10000)) { Stop-Step 'timed out, and is still running as it could not be killed' timeout }
}

# A number and a start time name a process. The time is reckoned, not stored, on Linux.
function Send-Identity {
    $machine = ''
    try {
        $machine = if ([IO.Path]::DirectorySeparatorChar -eq '/') { [IO.File]::ReadAllText('/etc/machine-id') }
        else { [Microsoft.Win32.Registry]::GetValue('HKEY_LOCAL_MACHINE\SOFTWARE\Microsoft\Cryptography', 'MachineGuid', '') }
    } catch { }
    Send-Json @{ ID = $PID; Started = [Diagnostics.Process]::GetCurrentProcess().StartTime.ToUniversalTime().Ticks; Machine = "$machine" }
}

function Stop-Peer([int]$ID, [long]$Started, [string[]]$Scratches) {
    $process = try { [Diagnostics.Process]::GetProcessById($ID) } catch [ArgumentException] { }
    if ($process -and [Math]::Abs($process.StartTime.ToUniversalTime().Ticks - $Started) -lt [TimeSpan]::TicksPerSecond) { Stop-Tree $process }
    foreach ($scratch in $Scratches) { Remove-Scratch $scratch }
}
