# Undoes install.ps1 and `recall setup`. Memories and chats stay, unless -Purge is given.
param([switch]$Purge)
$ErrorActionPreference = 'Stop'

$app = Join-Path $env:LOCALAPPDATA 'recall-local'
$bin = Join-Path $app 'bin'
if (-not (Test-Path $app)) { throw "uninstall.ps1: install.ps1 has installed nothing in $app" }

$arguments = @('uninstall', '--yes')
if ($Purge) { $arguments += '--purge' }
& (Join-Path $bin 'recall.exe') @arguments
if ($LASTEXITCODE -ne 0) { throw 'uninstall.ps1: recall uninstall failed' }

$path = (Get-Item 'HKCU:\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames')
$kept = ($path -split ';' | Where-Object { $_ -ne $bin }) -join ';'
Set-ItemProperty 'HKCU:\Environment' Path $kept -Type ExpandString
Remove-Item -Recurse -Force $app
Write-Output 'Removed recall.'
