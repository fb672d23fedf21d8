# Runs a user's script in a runspace of its own, so that nothing it defines outlives
# the task. The script is the text $Script, or else the file $Path. The answer is JSON.
param(
    [string] $Script, [string] $Path, [Collections.IDictionary] $Parameters, [object[]] $Sensitive,
    [string] $Location, [string] $OnError, [int] $Depth, [bool] $Check, [int] $Verbosity, [string] $HostSource
)

# Returns a value as scalars, lists and dictionaries, which are $Levels deep below the
# first. What lies deeper becomes text, as do NaN and the infinities.
function Get-Plain($Value, [int] $Levels) {
    if ($null -ne $Value -and $Value.PSObject.BaseObject -isnot [Management.Automation.PSCustomObject]) {
        $base = $Value.PSObject.BaseObject
    } else {
        $base = $Value
    }
    if ($null -eq $base -or $base -is [DBNull]) {
        $plain = $null
    } elseif ($base -is [Enum]) {
        $plain = [ordered]@{ Type = $base.GetType().FullName; String = $base.ToString(); Value = $base.value__ }
    } elseif ($base -is [char] -or $base -is [Guid] -or (($base -is [double] -or $base -is [single]) -and $base * 0 -ne 0)) {
        $plain = [string] $base
    } elseif ($base -is [string] -or $base -is [decimal] -or $base.GetType().IsPrimitive) {
        $plain = $base
    } elseif ($base -is [DateTime]) {
        $plain = $base.ToUniversalTime().ToString('o')
    } elseif ($base -is [DateTimeOffset]) {
        $plain = $base.ToString('o')
    } elseif ($base -is [Type]) {
        $plain = [ordered]@{ Name = $base.Name; FullName = $base.FullName; AssemblyQualifiedName = $base.AssemblyQualifiedName; BaseType = $null }
        if ($base.BaseType) { $plain.BaseType = Get-Plain $base.BaseType $Levels }
    } elseif ($Levels -lt 0) {
        $plain = [string] $Value
    } elseif ($base -is [Collections.IDictionary]) {
        $plain = [Collections.Specialized.OrderedDictionary]::new()
        foreach ($entry in $base.GetEnumerator()) { $plain[[string] $entry.Key] = Get-Plain $entry.Value ($Levels - 1) }
    } elseif ($base -is [Collections.IEnumerable] -and $base -isnot [Xml.XmlNode]) {
        $plain = [Collections.ArrayList]::new()
        foreach ($item in $base) { $null = $plain.Add((Get-Plain $item ($Levels - 1))) }
    } else {
        $plain = [Collections.Specialized.OrderedDictionary]::new()
        foreach ($property in $Value.PSObject.Properties) { $plain[$property.Name] = Get-Plain $property.Value ($Levels - 1) }
    }
    , $plain
}

function Get-Failure([Exception] $Exception) {
    if ($null -eq $Exception) { return }
    [ordered]@{
        message = $Exception.Message; type = $Exception.GetType().FullName; help_link = $Exception.HelpLink
        source = $Exception.Source; hresult = $Exception.HResult; inner_exception = Get-Failure $Exception.InnerException
    }
}

function Get-Record([Management.Automation.ErrorRecord] $Record) {
    $category, $details = $Record.CategoryInfo, $null
    if ($Record.ErrorDetails) {
        $details = [ordered]@{ message = $Record.ErrorDetails.Message; recommended_action = $Record.ErrorDetails.RecommendedAction }
    }
    [ordered]@{
        output                   = "$Record`n$($Record.InvocationInfo.PositionMessage)".Trim()
        error_details            = $details
        exception                = Get-Failure $Record.Exception
        target_object            = Get-Plain $Record.TargetObject $Depth
        category_info            = [ordered]@{
            category = [string] $category.Category; category_id = [int] $category.Category; activity = $category.Activity
            reason = $category.Reason; target_name = $category.TargetName; target_type = $category.TargetType
        }
        fully_qualified_error_id = $Record.FullyQualifiedErrorId
        script_stack_trace       = $Record.ScriptStackTrace
        pipeline_iteration_info  = @($Record.PipelineIterationInfo)
    }
}

function Get-Information([Management.Automation.InformationRecord] $Record) {
    [ordered]@{
        message_data = Get-Plain $Record.MessageData $Depth; source = $Record.Source
        time_generated = Get-Plain $Record.TimeGenerated 0; tags = @($Record.Tags)
    }
}

function Get-Argument([Collections.IDictionary] $Parameter) {
    $secure = [Security.SecureString]::new()
    foreach ($character in $Parameter.Secret.ToCharArray()) { $secure.AppendChar($character) }
    if ($Parameter.Contains('User')) { [PSCredential]::new($Parameter.User, $secure) } else { $secure }
}

if ($Path) {
    $Path = (Get-Item -LiteralPath $Path -Force).FullName
    $Script = [IO.File]::ReadAllText($Path)
}
$rehearses = [ScriptBlock]::Create($Script).Attributes | Where-Object { $_ -is [CmdletBinding] -and $_.SupportsShouldProcess }
if ($Check -and -not $rehearses) {
    return ConvertTo-Json @{ changed = $true; values = @{ msg = 'skipped, running in check mode' } }
}

if (-not ('Drover.ScriptHost' -as [Type])) { Add-Type -TypeDefinition $HostSource }
$scriptHost = [Drover.ScriptHost]::new()
$scratch = [IO.Directory]::CreateDirectory($env:DROVER_SCRATCH)
$ansible = [PSCustomObject]@{
    Changed = $true; Failed = $false; Result = @{}; Diff = @{}
    CheckMode = $Check; Verbosity = $Verbosity; Tmpdir = $scratch.FullName
}
$env:PSExecutionPolicyPreference = 'Bypass'
$runspace = [RunspaceFactory]::CreateRunspace($scriptHost)
$shell = [PowerShell]::Create()
$consoleOut, $consoleError = [Console]::Out, [Console]::Error
try {
    $runspace.Open()
    $shell.Runspace = $runspace
    $runspace.SessionStateProxy.SetVariable('Ansible', $ansible)
    if ($Location) {
        $null = $shell.AddCommand('Set-Location').AddParameter('LiteralPath', $Location).Invoke()
        if ($shell.HadErrors) { throw "chdir: $($shell.Streams.Error[0])" }
        $shell.Commands.Clear()
    }
    $runspace.SessionStateProxy.SetVariable('ErrorActionPreference', [Management.Automation.ActionPreference] $OnError)

    $null = if ($Path) { $shell.AddCommand($Path) } else { $shell.AddScript($Script) }
    if ($Parameters) { $null = $shell.AddParameters($Parameters) }
    foreach ($parameter in $Sensitive) { $null = $shell.AddParameter($parameter.Name, (Get-Argument $parameter)) }
    if ($Check) { $null = $shell.AddParameter('WhatIf', $true) }

    # Given a collection, the output outlasts an error that ends the script.
    $nothing, $output = [Management.Automation.PSDataCollection[PSObject]]::new(), [Management.Automation.PSDataCollection[PSObject]]::new()
    $nothing.Complete()
    [Console]::SetOut($scriptHost.Out)
    [Console]::SetError($scriptHost.Err)
    $thrown = $null
    try {
        $null = $shell.EndInvoke($shell.BeginInvoke($nothing, $output))
    } catch {
        $reason = $shell.InvocationStateInfo.Reason
        $thrown = if ($reason -is [Management.Automation.IContainsErrorRecord]) { $reason.ErrorRecord } else { $_ }
    }

    $streams = $shell.Streams
    $values = [ordered]@{
        result      = Get-Plain $ansible.Result $Depth
        output      = Get-Plain $output ($Depth + 1)
        error       = @(foreach ($record in @($streams.Error) + $thrown) { if ($record) { Get-Record $record } })
        warning     = @(foreach ($record in $streams.Warning) { $record.Message })
        verbose     = @(foreach ($record in $streams.Verbose) { $record.Message })
        debug       = @(foreach ($record in $streams.Debug) { $record.Message })
        information = @(foreach ($record in $streams.Information) { Get-Information $record })
        host_out    = $scriptHost.Out.ToString() -replace '\x1b\[[0-9;]*m' # PowerShell 7 colours its tables
        host_err    = $scriptHost.Err.ToString()
    }
    $diff = Get-Plain $ansible.Diff $Depth
    if ($diff.PSBase.Count) { $values.diff = $diff }
    ConvertTo-Json -Compress -Depth 100 @{
        values = $values; changed = [bool] $ansible.Changed; failed = [bool] $ansible.Failed
        exit = $scriptHost.ExitCode; thrown = if ($thrown) { "$thrown" } else { $null }
    }
} finally {
    [Console]::SetOut($consoleOut)
    [Console]::SetError($consoleError)
    $shell.Dispose()
    $runspace.Dispose()
}
