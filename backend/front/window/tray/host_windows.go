package tray

import "encoding/binary"

func hasHost() bool { return true }

// iconFile wraps a PNG of 256 by 256 pixels in the header of an .ico file.
func iconFile(png []byte) []byte {
	const headerSize = 22
	header := []byte{0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 32, 0}
	header = binary.LittleEndian.AppendUint32(header, uint32(len(png)))
	return append(binary.LittleEndian.AppendUint32(header, headerSize), png...)
}
