package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a Job Object. Windows ends its processes when the last handle closes, so a crash leaves none behind.
type tree struct{ *jobObject }

type jobObject struct {
	mu     sync.Mutex
	handle windows.Handle
}

// isolate starts the child suspended, so that it cannot start another before adopt has put it in a job.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		HideWindow:    true,
		CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_SUSPENDED,
	}
	// cmd.exe does not follow the quoting rules that Go applies to arguments.
	if last := len(cmd.Args) - 1; strings.EqualFold(filepath.Base(cmd.Path), "cmd.exe") && last > 1 && cmd.Args[last-1] == "/c" {
		cmd.SysProcAttr.CmdLine = `cmd.exe /d /s /c "` + cmd.Args[last] + `"`
	}
	if extension := strings.ToLower(filepath.Ext(cmd.Path)); extension == ".cmd" || extension == ".bat" {
		cmd.SysProcAttr.CmdLine = batchLine(cmd.Path, cmd.Args[1:])
		cmd.Path = filepath.Join(os.Getenv("SystemRoot"), "System32", "cmd.exe")
	}
}

func adopt(pid int) tree {
	t := tree{&jobObject{}}
	defer resume(uint32(pid))
	child, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return t
	}
	defer func() { _ = windows.CloseHandle(child) }()
	if t.handle, err = windows.CreateJobObject(nil, nil); err != nil {
		return t
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, _ = windows.SetInformationJobObject(t.handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	_ = windows.AssignProcessToJobObject(t.handle, child)
	return t
}

func resume(pid uint32) {
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return
	}
	defer func() { _ = windows.CloseHandle(threads) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(threads, &entry); err == nil; err = windows.Thread32Next(threads, &entry) {
		if entry.OwnerProcessID != pid {
			continue
		}
		if thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID); err == nil {
			_, _ = windows.ResumeThread(thread)
			_ = windows.CloseHandle(thread)
		}
	}
}

func (t tree) with(use func(windows.Handle)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.handle != 0 {
		use(t.handle)
	}
}

func (t tree) alive() bool {
	var accounting struct {
		_      [4]int64
		_, _   uint32
		Active uint32
		_      uint32
	}
	t.with(func(job windows.Handle) {
		_ = windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation,
			uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil)
	})
	return accounting.Active > 0
}

// terminate kills: a process with no console cannot be asked.
func (t tree) terminate() { t.kill() }

func (t tree) kill() { t.with(func(job windows.Handle) { _ = windows.TerminateJobObject(job, 1) }) }

func (t tree) release() {
	t.with(func(job windows.Handle) {
		_ = windows.CloseHandle(job)
		t.handle = 0
	})
}

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }

// Job Objects leave no orphans to look for, and need no reaper.

func killGroup(int)     {}
func killMarked(string) {}
func sessionOf(int) int { return 0 }

// A pseudo console ends its own programs as it closes.
const hasSessions = false

type reaper struct{ notes string }

func (*reaper) watch([]int) {}
func (*reaper) dismiss()    {}

func decodeLegacy(data []byte) (string, bool) {
	const oemCodePage = 1
	wide := make([]uint16, len(data))
	n, err := windows.MultiByteToWideChar(oemCodePage, 0, &data[0], int32(len(data)), &wide[0], int32(len(wide)))
	return windows.UTF16ToString(wide[:n]), err == nil
}
