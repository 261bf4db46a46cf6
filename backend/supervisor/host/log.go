package host

import (
	"io"
	"log/slog"
	"path/filepath"

	"gopkg.in/natefinch/lumberjack.v2"
)

// LogPath returns the program's log file.
func (h *Home) LogPath() string { return filepath.Join(h.Dir, "logs", "loopagent.log") }

// startLog sends the process's log to a file that rotates at 5 MB and keeps three old ones. It opens at the first line.
func (h *Home) startLog() {
	file := &lumberjack.Logger{Filename: h.LogPath(), MaxSize: 5, MaxBackups: 3}
	h.log = file
	slog.SetDefault(slog.New(slog.NewTextHandler(masked{file, h.Secrets.Mask}, nil)))
}

type masked struct {
	io.Writer
	mask func(string) string
}

func (m masked) Write(line []byte) (int, error) {
	_, err := io.WriteString(m.Writer, m.mask(string(line)))
	return len(line), err
}
