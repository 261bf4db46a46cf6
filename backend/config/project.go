package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// Project is a workspace's own .loopagent/settings.json, which anyone who can write to the folder may have written.
type Project struct {
	Rules Rules `json:"rules"`
	// Offline turns the network off for sandboxed commands.
	Offline bool `json:"offline"`
	// Checks are offered in place of the detected ones.
	Checks []string `json:"checks"`
}

// LoadProject reads a workspace's settings. Unless the person trusts the folder, only what tightens the rules is kept.
func LoadProject(root string, trusted bool) (Project, error) {
	var project Project
	path := filepath.Join(root, ".loopagent", "settings.json")
	if err := decodeFile(path, &project); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Project{}, fmt.Errorf("%s cannot be used: %w. Mend it or remove it", path, err)
	}
	if !trusted {
		project.Rules.AllowFiles, project.Rules.AllowCommands, project.Checks = nil, nil, nil
	}
	return project, nil
}
