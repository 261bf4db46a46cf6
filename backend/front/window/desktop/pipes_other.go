//go:build !linux

package desktop

func sealPipes() {}
