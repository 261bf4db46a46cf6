package textfile

import (
	"encoding/binary"
	"maps"
	"testing"

	"golang.org/x/sys/unix"

	"loopagent/backend/base/filetest"
)

// accessList lets one more user read, in the kernel's format: a version, then each entry's tag, rights and ID.
func accessList() []byte {
	list := binary.LittleEndian.AppendUint32(nil, 2)
	for _, entry := range [][3]uint32{{1, 6, 0}, {2, 4, 4242}, {4, 0, 0}, {16, 4, 0}, {32, 0, 0}} {
		list = binary.LittleEndian.AppendUint32(list, entry[0]|entry[1]<<16)
		list = binary.LittleEndian.AppendUint32(list, entry[2])
	}
	return list
}

func TestWriteNeitherDropsNorAddsAnAttributeOrAnAccessList(t *testing.T) {
	dir := filetest.New(t, map[string]string{"tagged": "old", "shared": "old", "open/private": "old"})
	for name, err := range map[string]error{
		"attributes":    unix.Setxattr(dir.At("tagged"), "user.origin", []byte("mine"), 0),
		"access lists":  unix.Setxattr(dir.At("shared"), "system.posix_acl_access", accessList(), 0),
		"default lists": unix.Setxattr(dir.At("open"), "system.posix_acl_default", accessList(), 0),
	} {
		if err != nil {
			t.Skipf("this disk keeps no %s: %v", name, err)
		}
	}
	for _, name := range []string{"tagged", "shared", "open/private"} {
		before, _ := attributes(dir.At(name))
		filetest.Must(t, Write(dir.At(name), []byte("newer"), ""))
		filetest.Holds(t, dir.At(name), "newer")
		if after, _ := attributes(dir.At(name)); !maps.Equal(before, after) {
			t.Errorf("%s had %q, and has %q", name, before, after)
		}
	}
}
