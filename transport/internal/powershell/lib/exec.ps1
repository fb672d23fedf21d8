# Running programs.

$OwnProgram = [IO.Path]::Combine($PSHOME, $(if ($PSEdition -ne 'Core') { 'powershell.exe' } elseif ($OnWindows) { 'pwsh.exe' } else { 'pwsh' }))

function New-StartInfo([string]$Program, [string]$Line) {
    $info = [Diagnostics.ProcessStartInfo]::new($Program, $Line)
    $info.UseShellExecute, $info.CreateNoWindow = $false, $true
    $info.RedirectStandardInput = $info.RedirectStandardOutput = $info.RedirectStandardError = $true
    $info
}

function Send-Program([string]$Program, [string]$Line, [string[]]$Variables, [string]$Folder, [bool]$Spooled, [long]$Timeout) {
    $source = Get-Upload $Spooled
    if (-not $Program) { $Program = $OwnProgram }
    try {
        Invoke-Within $Variables $Folder { Invoke-Program $Program $Line $source $Timeout } |
            & { process { if ($_ -is [int]) { Send-Json @{ Status = [long]$_ -band [uint32]::MaxValue } } else { , $_ } } }
    } finally { $source.Dispose() }
}

# Writes the frames of both outputs as they come, and then the exit code. Timeout is in milliseconds.
function Invoke-Program([string]$Program, [string]$Line, [IO.Stream]$Source, [long]$Timeout) {
    $process = [Diagnostics.Process]::Start((New-StartInfo $Program $Line))
    $running, $lingering = [Diagnostics.Stopwatch]::StartNew(), [Diagnostics.Stopwatch]::new()
    $stdin = $process.StandardInput.BaseStream
    $pipes = [Collections.ArrayList]@(
        @{ Stream = $stdin; Task = $Source.CopyToAsync($stdin) }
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
            if ($pipe.Kind -and ($count = $pipe.Task.GetAwaiter().GetResult())) {
                Send-Frame $pipe.Kind $pipe.Buffer $count
                $pipe.Task = $pipe.Stream.ReadAsync($pipe.Buffer, 0, $pipe.Buffer.Length)
            } else {
                try { $pipe.Stream.Dispose() } catch { } # it need not read its input
                $pipes.Remove($pipe)
            }
        }
    }
    foreach ($pipe in $pipes) { if ($pipe.Kind) { $null = $pipe.Stream.CopyToAsync([IO.Stream]::Null) } }
    if ($timedOut) { Stop-Step 'timed out' timeout }
    $process.ExitCode
    if (-not $pipes.Count) { $process.Dispose() }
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
function Send-Identity { Send-Json @{ ID = $PID; Started = [Diagnostics.Process]::GetCurrentProcess().StartTime.ToUniversalTime().Ticks } }

function Stop-Peer([int]$ID, [long]$Started) {
    $process = try { [Diagnostics.Process]::GetProcessById($ID) } catch [ArgumentException] { }
    if ($process -and [Math]::Abs($process.StartTime.ToUniversalTime().Ticks - $Started) -lt [TimeSpan]::TicksPerSecond) { Stop-Tree $process }
}
