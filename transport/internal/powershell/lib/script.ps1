# Plugins' scripts. They share a runspace apart, where neither `exit` nor a global variable can harm this one.

$CallScript = {
    param($DroverScript, $DroverParameters)
    $global:DroverReturned = $false
    & ([scriptblock]::Create($DroverScript)) @DroverParameters
    $global:DroverReturned = $true
}.ToString()

function Invoke-Script([string]$Script, $Parameters, [string[]]$Variables, [string]$Scratch) {
    if (-not $Worker) {
        $global:Worker = [runspacefactory]::CreateRunspace([initialsessionstate]::CreateDefault2())
        $Worker.ThreadOptions = 'UseCurrentThread'
        $Worker.Open()
    }
    $state = $Worker.SessionStateProxy
    $state.SetVariable('ErrorActionPreference', 'Stop')
    $state.SetVariable('ProgressPreference', 'SilentlyContinue')
    $null = $state.Path.SetLocation([WildcardPattern]::Escape([IO.Directory]::GetCurrentDirectory()))
    $shell = [powershell]::Create()
    try {
        $shell.Runspace = $Worker
        $null = $shell.AddScript($CallScript, $true).AddArgument($Script).AddArgument((ConvertTo-Argument $Parameters))
        Invoke-Within $Variables '' $Scratch {
            # The script's error keeps its own words.
            try { $output = $shell.Invoke() } catch {
                $cause = $_.Exception.InnerException
                Stop-Step $(if ($cause -is [Management.Automation.ActionPreferenceStopException]) { $cause.ErrorRecord } else { $cause.Message })
            }
            if ($shell.Streams.Error.Count) { Stop-Step $shell.Streams.Error[0] }
            if (-not $state.GetVariable('DroverReturned')) { Stop-Step 'the script was cut short by exit or break: end it with return or throw' }
            Send-Json (ConvertTo-Plain $output 0) o
        }
    } finally { $shell.Dispose() }
}

# The deserializer makes array lists, and wraps every collection.
function ConvertTo-Argument($Value) {
    if ($Value -is [Collections.IDictionary]) {
        $table = $Value.psobject.BaseObject
        foreach ($key in @($table.get_Keys())) { $table[$key] = ConvertTo-Argument $table[$key] }
        return $table
    }
    if ($Value -isnot [Collections.IList]) { return $Value }
    $array = [object[]]::new($Value.Count)
    for ($i = 0; $i -lt $array.Length; $i++) { $array[$i] = ConvertTo-Argument $Value[$i] }
    , $array
}

# Leaves only what every version of ConvertTo-Json writes alike. It would follow a file's properties without end.
function ConvertTo-Plain($Value, [int]$Depth) {
    if ($null -eq $Value) { return $null }
    if ($Depth -gt 64) { Stop-Step "the script's output is nested more than 64 deep" }
    if ($Value -is [datetime] -or $Value -is [DateTimeOffset]) { return $Value.ToString('o') }
    if ($Value -is [string] -or $Value -is [char] -or $Value -is [enum]) { return $Value.ToString() }
    if (($Value -is [double] -or $Value -is [single]) -and [double]::IsNaN($Value - $Value)) { return "$Value" }
    if ($Value -is [decimal] -or $Value -is [ValueType] -and $Value.GetType().IsPrimitive) { return $Value.psobject.BaseObject }
    if ($Value -is [Collections.IDictionary] -or $Value -is [Management.Automation.PSCustomObject]) {
        $dict = [Collections.Specialized.OrderedDictionary]::new()
        if ($Value -is [Collections.IDictionary]) {
            foreach ($pair in $Value.GetEnumerator()) { $dict[[string]$pair.Key] = ConvertTo-Plain $pair.Value ($Depth + 1) }
        } else {
            foreach ($pair in $Value.psobject.Properties) { $dict[$pair.Name] = ConvertTo-Plain $pair.Value ($Depth + 1) }
        }
        return $dict
    }
    if ($Value -isnot [Collections.IEnumerable]) { return $Value.ToString() }
    $list = [Collections.Generic.List[object]]::new()
    foreach ($item in $Value) { $list.Add((ConvertTo-Plain $item ($Depth + 1))) }
    , $list
}
