// Package desktop holds what the native window needs of its surroundings, apart from Wails itself.
package desktop

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Prepare checks that a window can open, and sets the webview up for this machine.
func Prepare() error {
	if runtime.GOOS != "linux" || writingBindings() {
		return nil
	}
	if os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no display to open the window on; `loopagent run GOAL` works without one")
	}
	tuneWebKit()
	return nil
}

// writingBindings says that Wails runs the program only to write the frontend's bindings.
func writingBindings() bool { return os.Getenv("tsoutputtype") != "" }

// InstanceID is the same for all windows on one data folder, so that a second launch finds the first.
func InstanceID(home string) string {
	sum := sha256.Sum256([]byte(home))
	return fmt.Sprintf("loopagent-%x", sum[:8])
}

// FolderArgument returns the folder that a second launch asked for, or "".
func FolderArgument(args []string, workingDir string) string {
	for _, arg := range args {
		if arg = strings.TrimPrefix(arg, "--dir="); filepath.IsAbs(arg) {
			return arg
		} else if !strings.HasPrefix(arg, "-") {
			return filepath.Join(workingDir, arg)
		}
	}
	return ""
}

// BlankWindow serves the native window an empty page if LOOPAGENT_BLANK_WINDOW is set. That is the baseline of the
// benchmark, and it keeps the window from acting as a second frontend while a browser drives a development build.
func BlankWindow(next http.Handler) http.Handler {
	if os.Getenv("LOOPAGENT_BLANK_WINDOW") == "" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" || fromBrowser(r) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, `<!doctype html><html><head></head><body><script>requestAnimationFrame(() => runtime.WindowSetTitle("Blank - Loop Agent"))</script></body></html>`)
	})
}

// fromBrowser tells a request to the development server from one of the native webview, which has no HTTP server.
func fromBrowser(r *http.Request) bool { return r.Context().Value(http.ServerContextKey) != nil }
