package textfile

import (
	"io/fs"
	"os"
	"syscall"
)

// mayWrite leaves the answer to the write itself; the read-only attribute already shows in the mode.
func mayWrite(string) bool { return true }

func hasOtherNames(path string, _ fs.FileInfo) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var info syscall.ByHandleFileInformation
	return syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) == nil && info.NumberOfLinks > 1
}

// copyOwner has nothing to do, as a new file takes its access list from its folder.
func copyOwner(*os.File, fs.FileInfo) bool { return true }
