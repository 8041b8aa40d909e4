# Installs recall for this user: .\install.ps1 [WHEEL | FOLDER | git+URL], by default this checkout.
param([string]$Source = $PSScriptRoot)
$ErrorActionPreference = 'Stop'

$app = Join-Path $env:LOCALAPPDATA 'recall-local'
$bin = Join-Path $app 'bin'
$scripts = Join-Path $app 'Scripts'

function Assert-Success([string]$step) {
    if ($LASTEXITCODE -ne 0) { throw "install.ps1: $step failed" }
}

# Agents' settings name the path in $app, so an upgrade keeps it.
if (-not (Test-Path (Join-Path $scripts 'python.exe'))) {
    # 3.14 comes first, since search by meaning needs libraries that have no build for 3.15.
    $probe = 'import sys; sys.version_info >= (3, 14) and print(sys.executable)'
    $python = { py -3.14 -c $probe }, { py -c $probe }, { python -c $probe } |
        ForEach-Object { try { & $_ 2>$null } catch {} } | Select-Object -First 1
    if (-not $python) { throw 'install.ps1: recall needs Python 3.14 or newer' }
    & $python -m venv $app
    Assert-Success 'creating the environment'
}
& (Join-Path $scripts 'python.exe') -m pip install --quiet --disable-pip-version-check --upgrade $Source
Assert-Success "installing $Source"

# A folder of its own keeps this environment's python and pip off the PATH.
New-Item -ItemType Directory -Force $bin | Out-Null
Copy-Item (Join-Path $scripts 'recall.exe'), (Join-Path $scripts 'recall-mcp.exe') $bin -Force

# Read unexpanded, so that entries such as %USERPROFILE%\bin stay as they are.
$path = (Get-Item 'HKCU:\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames')
if (($path -split ';') -notcontains $bin) {
    Set-ItemProperty 'HKCU:\Environment' Path "$path;$bin".TrimStart(';') -Type ExpandString
    # Setting any variable this way tells Explorer to reload them all.
    [Environment]::SetEnvironmentVariable('RECALL_INSTALLING', $null, 'User')
    Write-Output "Added $bin to your PATH. Open a new terminal."
}
Write-Output "Installed $(& (Join-Path $bin 'recall.exe') version)"
Write-Output 'Next, in a project: recall setup'
