package mcp

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"
)

// root is the checkout, as servers are told of it.
type root string

// ListRoots implements client.RootsHandler.
func (r root) ListRoots(context.Context, protocol.ListRootsRequest) (*protocol.ListRootsResult, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(string(r)), "/")}
	return &protocol.ListRootsResult{Roots: []protocol.Root{{URI: address.String(), Name: filepath.Base(string(r))}}}, nil
}

// offersRoots is false by default for a command that names a folder. A server such as the reference one for files
// puts the roots in place of the folders that it was given, and would reach what the person meant to keep from it.
func (h *Hub) offersRoots(d Definition) bool {
	if h.Root == "" || d.Server.Roots != nil {
		return h.Root != "" && *d.Server.Roots
	}
	return !slices.ContainsFunc(d.Server.Args, func(arg string) bool {
		if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			arg = value
		}
		info, err := os.Stat(within(within(h.Root, d.Server.Dir), arg))
		return arg != "" && err == nil && info.IsDir()
	})
}

func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
