package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"loopagent/backend/supervisor/host"
	"loopagent/backend/tool/outline"
)

type exploredFile struct {
	Path      string   `json:"path"`
	Size      int64    `json:"size"`
	Lines     int      `json:"lines"`
	Imports   []string `json:"imports"`
	Classes   []string `json:"classes"`
	Functions []string `json:"functions"`
}

func (a *app) exploreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "explore", Short: "List the workspace's files with their imports, types and functions",
		Args: cobra.NoArgs,
	}
	limit := cmd.Flags().Int("limit", 20_000, "the most files to outline; all are counted")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *host.Workspace, _ []string) error {
		terms, _, err := w.Main.Terms()
		if err != nil {
			return err
		}
		if *limit < 0 {
			return errors.New("--limit must not be negative")
		}
		files, total, err := outline.Explore(cmd.Context(), w.Main.Files, w.Root, *limit, terms.Policy().Hidden())
		if err != nil {
			return failure(err)
		}
		if !a.json {
			for _, file := range files {
				a.printf("%s", file)
			}
			a.printf("%d of %d files.\n", len(files), total)
			return nil
		}
		listed := make([]exploredFile, len(files))
		for i, file := range files {
			listed[i] = exploredFile{
				file.Path, file.Size, file.Lines, append([]string{}, file.Imports...), symbolNames(file.Classes),
				symbolNames(file.Functions),
			}
		}
		return a.printJSON(map[string]any{"files": listed, "totalFiles": total})
	})
	return cmd
}

func symbolNames(symbols []outline.Symbol) []string {
	names := make([]string, len(symbols))
	for i, symbol := range symbols {
		names[i] = symbol.Name
	}
	return names
}
