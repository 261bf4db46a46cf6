package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopagent/backend/system/config"
)

func TestSettingsThatAreNotReadAreReported(t *testing.T) {
	for name, test := range map[string]struct {
		files []string
		want  string
	}{
		"beside the folder":        {[]string{"a/b/.loopagent.json"}, "is not read"},
		"higher in the repository": {[]string{".git", ".loopagent/settings.json"}, "does not hold here"},
		"above the repository":     {[]string{"a/.git", ".loopagent/settings.json"}, ""},
		"in no repository":         {[]string{".loopagent/settings.json"}, ""},
	} {
		top := t.TempDir()
		for _, file := range test.files {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(top, file)), 0o700)
			if err := os.WriteFile(filepath.Join(top, file), []byte("{}"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got := ""
		project := config.OpenProject(t.TempDir(), filepath.Join(top, "a", "b"))
		for _, notice := range project.Strays(project.Read()) {
			got += notice.Text
		}
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
