# Makes a runspace of a PowerShell's standard streams. Only ASCII travels, so code pages don't matter.
# A request is a line: its number, the length of the rest, and a script and its input in base64. The answer is a
# line "#drover:out" for each output, and then "#drover:end" with the error, if any. An "end" also says that this has started.
# A number alone says that this request has been sent. If it did not all arrive, it is not run and this ends.
$consoleIn = [IO.StreamReader]::new([Console]::OpenStandardInput(), [Text.Encoding]::ASCII, $false, 65536)
$consoleOut = [IO.StreamWriter]::new([Console]::OpenStandardOutput(), [Text.Encoding]::ASCII, 65536)
$consoleOut.AutoFlush = $true
# Neither a script nor a program that it calls may wait on these requests. A remoting server sets the same flag, which is not public.
[Console]::SetIn([IO.TextReader]::Null)
try { [psobject].Assembly.GetType('System.Management.Automation.NativeCommandProcessor').GetProperty('IsServerSide', [Reflection.BindingFlags]'NonPublic, Static').SetValue($null, $true) } catch { }
$consoleOut.WriteLine('#drover:end')
$consoleLast = 0
while ($null -ne ($consoleLine = $consoleIn.ReadLine())) {
    if (-not $consoleLine.Length -or $consoleLine.Equals("$consoleLast")) { continue }
    $consoleLast++
    $consoleNumber, $consoleLength, $consoleScript, $consoleInput = $consoleLine.Split(' ')
    if ($consoleInput -isnot [string] -or $consoleNumber -ne "$consoleLast" -or $consoleLength -ne "$($consoleScript.Length + $consoleInput.Length)") {
        [Console]::Error.WriteLine('a part of the request was lost on the way, so it was not run')
        exit 1
    }
    $consoleError = ''
    try {
        $consoleScript = [scriptblock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($consoleScript)))
        . $consoleScript ([Convert]::FromBase64String($consoleInput)) |
            & { process { $consoleOut.WriteLine('#drover:out ' + [Convert]::ToBase64String($_)) } }
    } catch {
        $consoleError = [Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes("$_"))
    }
    $consoleOut.WriteLine("#drover:end $consoleError")
}
