package config

import (
	"errors"
	"io/fs"
	"path/filepath"

	"loopagent/backend/base/phrase"
)

// ProjectFile is where a workspace keeps its own settings.
const ProjectFile = ".loopagent/settings.json"

// Project is a workspace's own settings, which anyone who can write to the folder may have written.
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
	path := filepath.Join(root, ProjectFile)
	if err := decodeFile(path, &project); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Project{}, phrase.Errorf("config.projectDamaged", "%s cannot be used: %w. Mend it or remove it", path, err)
	}
	if !trusted {
		project.Rules.AllowFiles, project.Rules.AllowCommands, project.Checks = nil, nil, nil
	}
	return project, nil
}
