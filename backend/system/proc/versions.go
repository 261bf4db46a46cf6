package proc

import (
	"context"
	"regexp"
	"sync"
	"time"
)

// Toolchain is a program that was found on the PATH.
type Toolchain struct {
	// Name is python, node, go or git.
	Name    string `json:"name"`
	Path    string `json:"path"`
	Version string `json:"version"`
}

// Toolchains finds Python, Node, Go and git, with their versions. Those that are missing are left out.
func (r *Registry) Toolchains(ctx context.Context) []Toolchain {
	probes := []struct {
		name, flag string
		programs   []string
	}{
		{"python", "--version", []string{"python3", "python", "py"}},
		{"node", "--version", []string{"node"}},
		{"go", "version", []string{"go"}},
		{"git", "--version", []string{"git"}},
	}
	number := regexp.MustCompile(`\d+\.\d+(\.\d+)?`)
	results := make([]Toolchain, len(probes))
	var all sync.WaitGroup
	for i, probe := range probes {
		all.Go(func() {
			for _, program := range probe.programs {
				path, err := r.LookPath(program)
				if err != nil {
					continue
				}
				if output, ok := r.collect(ctx, 5*time.Second, path, probe.flag); ok && number.Match(output) {
					results[i] = Toolchain{Name: probe.name, Path: path, Version: string(number.Find(output))}
					return
				}
			}
		})
	}
	all.Wait()
	found := []Toolchain{}
	for _, result := range results {
		if result.Name != "" {
			found = append(found, result)
		}
	}
	return found
}
