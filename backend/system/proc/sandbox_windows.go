package proc

import "os/exec"

// SandboxName is empty: Windows has no sandbox that a program can put a child in.
func SandboxName() string { return "" }

func startConfined(cmd *exec.Cmd, _ *walls) error { return cmd.Start() }

func mayWrite(string) bool { return false }
func diskOf(string) any    { return nil }
