package search

import "sync"

// Omissions lists the paths that a search passed over. It can be read once the search has returned.
type Omissions struct {
	IgnoredFolders, IgnoredFiles, Links, Binary, Unreadable []string

	mu sync.Mutex
}

func (o *Omissions) add(list *[]string, path string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	*list = append(*list, path)
}
