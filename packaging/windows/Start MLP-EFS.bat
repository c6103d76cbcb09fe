@echo off
title MLP-EFS
if not exist "%~dp0python\python.exe" (
    echo Unpack the whole zip first: right-click it, and choose Extract All.
    pause
    exit /b 1
)
echo MLP-EFS is starting, and will open in your browser. The first start takes the longest.
echo Keep this window open while you work. Closing it stops MLP-EFS.
"%~dp0python\python.exe" -I -m efs app %*
if errorlevel 1 pause
