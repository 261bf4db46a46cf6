package proc

import "os/exec"

// SandboxName is empty: Windows has no sandbox that a program can put a child in.
func SandboxName() string { return "" }

func startConfined(cmd *exec.Cmd, _ []string, _ bool) error { return cmd.Start() }
