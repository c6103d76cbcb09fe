@rem With -I, the settings and packages of any other Python on this computer are ignored.
@"%~dp0python\python.exe" -I -m efs %*
