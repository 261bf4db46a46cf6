; Installs for the current user, so it needs no administrator. package.sh defines VERSION, NUMBERS, FILES and OUTPUT.
Unicode true
; The programs are 64-bit, so the installer is too where NSIS has the stub.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode
!endif
ManifestDPIAware true
RequestExecutionLevel user
; The two programs share most of their bytes, which one large dictionary stores once.
SetCompressor /SOLID lzma
SetCompressorDictSize 96

!include MUI2.nsh
!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\LoopAgent"
!define MUI_ICON "icon.ico"
!define MUI_UNICON "icon.ico"
!define MUI_FINISHPAGE_RUN "$INSTDIR\loopagent.exe"
!define MUI_COMPONENTSPAGE_NODESC

Name "Loop Agent"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Loop Agent"
InstallDirRegKey HKCU "${KEY}" InstallLocation
VIProductVersion "${NUMBERS}"
VIAddVersionKey /LANG=0 ProductName "Loop Agent"
VIAddVersionKey /LANG=0 FileDescription "Loop Agent Setup"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "MIT licence"

!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString DesktopShortcut ${LANG_ENGLISH} "Desktop shortcut"
LangString DesktopShortcut ${LANG_SIMPCHINESE} "桌面快捷方式"

Section "Loop Agent"
  SectionIn RO
  SetOutPath "$INSTDIR"
  File "${FILES}/loopagent.exe"
  File "${FILES}/loopagent-cli.exe"
  File /oname=LICENSE.txt "../../LICENSE"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Loop Agent.lnk" "$INSTDIR\loopagent.exe"
  WriteRegStr HKCU "${KEY}" DisplayName "Loop Agent"
  WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${KEY}" DisplayIcon "$INSTDIR\loopagent.exe"
  WriteRegStr HKCU "${KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${KEY}" NoModify 1
  WriteRegDWORD HKCU "${KEY}" NoRepair 1
SectionEnd

Section "$(DesktopShortcut)"
  CreateShortcut "$DESKTOP\Loop Agent.lnk" "$INSTDIR\loopagent.exe"
SectionEnd

; Only what was installed goes: the person may have chosen a folder that holds more, and their data lies elsewhere.
Section Uninstall
  Delete "$INSTDIR\loopagent.exe"
  Delete "$INSTDIR\loopagent-cli.exe"
  Delete "$INSTDIR\LICENSE.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Loop Agent.lnk"
  Delete "$DESKTOP\Loop Agent.lnk"
  DeleteRegKey HKCU "${KEY}"
SectionEnd
